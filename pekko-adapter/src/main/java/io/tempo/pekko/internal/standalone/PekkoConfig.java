package io.tempo.pekko.internal.standalone;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.pekko.internal.config.Binding;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.config.TlsFiles;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * Turns Tempo's settings into Pekko's.
 *
 * <p>Without TLS, Artery does not authenticate its peers. But it drops a connection that does not begin with the
 * expected four bytes, and it ignores a peer that does not know the ActorSystem's name. So Tempo derives both from the
 * secret.
 */
final class PekkoConfig {
    private static final String ARTERY = "pekko.remote.artery.";
    private static final int MAGIC_BYTES = 4;
    private static final int NAME_BYTES = 16;

    /**
     * Pekko must find a node unreachable before Tempo does. Tempo then uses that to tell whether the whole node is
     * silent, or only its direct connection is cut.
     */
    private static final Duration PEKKO_DETECTS_EARLIER_BY = Duration.ofMillis(1500);

    private PekkoConfig() {}

    /** The secret part begins after 15 characters, because any user can list that much of a thread's name. */
    static String systemName(Secret secret) {
        return "tempo-pekko-node-" + HexFormat.of().formatHex(secret.derive("system name"), 0, NAME_BYTES);
    }

    static Config of(ClusterSettings settings, Binding binding, Secret secret) {
        Map<String, Object> values = new HashMap<>();
        values.put("pekko.loglevel", settings.logLevel);
        values.put(
                "pekko.cluster.failure-detector.acceptable-heartbeat-pause",
                settings.failureTimeout.minus(PEKKO_DETECTS_EARLIER_BY));
        values.put(ARTERY + "canonical.hostname", binding.host());
        values.put(ARTERY + "canonical.port", binding.port());
        values.put(ARTERY + "bind.hostname", binding.address().getHostAddress());
        values.put(ARTERY + "advanced.tcp-magic", List.of(magic(secret)));
        TlsFiles tls = settings.tls;
        if (tls != null) {
            values.put(ARTERY + "transport", "tls-tcp");
            values.put(
                    ARTERY + "ssl.ssl-engine-provider",
                    "org.apache.pekko.remote.artery.tcp.ssl.RotatingKeysSSLEngineProvider");
            values.put(
                    ARTERY + "ssl.rotating-keys-engine.key-file", tls.keyFile().toString());
            values.put(
                    ARTERY + "ssl.rotating-keys-engine.cert-file",
                    tls.certFile().toString());
            values.put(
                    ARTERY + "ssl.rotating-keys-engine.ca-cert-file",
                    tls.caFile().toString());
        }
        Config reference = ConfigFactory.parseResources(PekkoConfig.class.getClassLoader(), "reference.conf");
        PekkoCheck.check(reference);
        // The program's own Pekko settings and system properties are left out. They are meant for its own ActorSystems,
        // and could weaken the protection of this one. Other properties stay, since a library's defaults may refer to
        // one, such as user.home.
        return ConfigFactory.parseMap(values)
                .withFallback(ConfigFactory.parseResources(PekkoConfig.class, "pekko.conf"))
                .withFallback(ConfigFactory.systemProperties().withoutPath("pekko"))
                .withFallback(reference)
                .resolve()
                .withOnlyPath("pekko");
    }

    private static String magic(Secret secret) {
        byte[] bytes = secret.derive("connection header");
        for (int i = 0; i < MAGIC_BYTES; i++) {
            bytes[i] &= 0x7f;
        }
        return new String(bytes, 0, MAGIC_BYTES, US_ASCII);
    }
}
