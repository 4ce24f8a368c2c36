package io.tempo.pekko;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import io.tempo.TempoException;
import io.tempo.pekko.internal.hosted.HostSystem;
import io.tempo.pekko.internal.hosted.HostedJobs;
import io.tempo.spi.Leader;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.ClassicActorSystemProvider;

/**
 * Runs a job inside an application's own ActorSystem, typed or classic. One member of its cluster calls {@link #start},
 * and {@code tempo.nodes - 1} others call {@link #serve}, in any order.
 *
 * <p>The job's traffic goes through the application's Artery, so it has the same protection as the application's own
 * messages. Tempo never joins the cluster, downs a member or terminates the system. The system keeps running after the
 * job has been closed or has failed.
 */
public final class PekkoTempo {
    private PekkoTempo() {}

    /** As {@link #start(ClassicActorSystemProvider, Config)}, with no overrides. */
    public static Tempo start(ClassicActorSystemProvider system) {
        return start(system, ConfigFactory.empty());
    }

    /**
     * Starts a job with this member as node 0, and blocks until all its nodes have joined. A job of one node needs no
     * cluster.
     *
     * @param overrides settings that take precedence over the system's. Node 0 sends them, and its whole section {@code
     *     tempo}, to every node. Each node reads all other settings from its own system.
     * @throws com.typesafe.config.ConfigException if a setting is wrong
     * @throws TempoException if too few members serve within {@code tempo.cluster.join-timeout}
     * @throws CancellationException if the thread is interrupted
     */
    public static Tempo start(ClassicActorSystemProvider system, Config overrides) {
        HostSystem host = HostSystem.of(system);
        return Leader.start(
                overrides.withFallback(host.config()),
                host.classLoader(),
                config -> HostedJobs.assemble(host, config, overrides));
    }

    /**
     * Offers this member as a node of the next job that another member starts. It does not block.
     *
     * @return a future that completes when node 0 has closed the job. It fails with a {@link TempoException} if node 0
     *     is lost or this system ends first. Cancel it to withdraw the offer. If the job has already started,
     *     cancelling makes this member leave, and the job fails.
     * @throws com.typesafe.config.ConfigException if the system is not clustered
     */
    public static CompletableFuture<Void> serve(ClassicActorSystemProvider system) {
        return HostedJobs.serve(HostSystem.of(system));
    }
}
