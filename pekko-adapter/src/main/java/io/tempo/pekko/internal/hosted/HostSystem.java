package io.tempo.pekko.internal.hosted;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import java.time.Duration;
import java.util.UUID;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSelection;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.Props;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterActorRefProvider;

/** An ActorSystem that belongs to the application, and in which Tempo runs a job. */
public record HostSystem(ExtendedActorSystem system) {
    private static final String PROVIDER = "pekko.actor.provider";
    private static final String ARTERY = "pekko.remote.artery.advanced.";

    /** The bytes of an Artery frame that are reserved for its header, which holds actor paths. */
    private static final int ENVELOPE_BYTES = 2048;

    public static HostSystem of(ClassicActorSystemProvider provider) {
        return new HostSystem((ExtendedActorSystem) provider.classicSystem());
    }

    public Config config() {
        return system.settings().config();
    }

    public ClassLoader classLoader() {
        return system.dynamicAccess().classLoader();
    }

    Cluster cluster() {
        return Cluster.get(system);
    }

    void requireCluster(String purpose) {
        if (!(system.provider() instanceof ClusterActorRefProvider)) {
            throw new ConfigException.BadValue(
                    config().getValue(PROVIDER).origin(),
                    PROVIDER,
                    purpose + " needs \"cluster\", and this ActorSystem has \"" + config().getString(PROVIDER) + "\".");
        }
    }

    int maxMessageBytes() {
        return Math.toIntExact(config().getBytes(ARTERY + "maximum-frame-size") - ENVELOPE_BYTES);
    }

    /** Returns how long the application lets a member be silent before it counts as unreachable. */
    Duration acceptablePause() {
        return config().getDuration("pekko.cluster.failure-detector.acceptable-heartbeat-pause");
    }

    /**
     * A quarter of Artery's queue to a member. The rest is left for the application's messages and the cluster's
     * gossip.
     */
    int sendWindowFrames() {
        return Math.max(1, config().getInt(ARTERY + "outbound-message-queue-size") / 4);
    }

    /** Tempo's actors are system actors, because in a typed system only the guardian may create user actors. */
    public ActorRef spawn(String role, Props props) {
        return system.systemActorOf(props, "tempo-" + role + "-" + UUID.randomUUID());
    }

    ActorSelection actorsAt(Address member, String role) {
        return system.actorSelection(member + "/system/tempo-" + role + "-*");
    }
}
