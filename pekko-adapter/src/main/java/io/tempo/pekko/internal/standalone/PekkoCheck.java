package io.tempo.pekko.internal.standalone;

import com.typesafe.config.Config;
import io.tempo.TempoException;
import java.util.List;
import org.apache.pekko.util.Version;

/** Refuses a Pekko with which Tempo's own ActorSystem would not start, or would let strangers in. */
final class PekkoCheck {
    /** An older Artery ignores {@code tcp-magic}, and so accepts any connection. */
    private static final String OLDEST_VERSION = "1.7.0";

    /** One from each of Pekko's jars that has a {@code reference.conf}. */
    private static final List<String> SECTIONS = List.of(
            "pekko.actor.default-dispatcher",
            "pekko.stream.materializer",
            "pekko.remote.artery.advanced",
            "pekko.cluster.failure-detector");

    private static final String NEED =
            "A job with a seed, TLS, tempo.cluster.link = artery or tempo.cluster.membership = pekko needs ";

    private PekkoCheck() {}

    /** {@code reference} holds the {@code reference.conf} files, unresolved. */
    static void check(Config reference) {
        String version = org.apache.pekko.Version.current();
        if (new Version(version).compareTo(new Version(OLDEST_VERSION)) < 0) {
            throw new TempoException(NEED + "Pekko " + OLDEST_VERSION + " or newer, and the class path has Pekko "
                    + version + ". Raise the version of all org.apache.pekko dependencies.");
        }
        List<String> missing =
                SECTIONS.stream().filter(section -> !reference.hasPath(section)).toList();
        if (!missing.isEmpty()) {
            throw new TempoException(NEED + "Pekko's default settings, and no reference.conf on the class path has "
                    + String.join(" or ", missing) + ". A jar that is made from several must merge their"
                    + " reference.conf files: with an AppendingTransformer in Maven's Shade plugin, or with"
                    + " append(\"reference.conf\") in Gradle's Shadow plugin.");
        }
    }
}
