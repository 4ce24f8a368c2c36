package io.tempo.pekko;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import io.tempo.TempoException;
import io.tempo.spi.Environment;
import io.tempo.spi.Leader;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.Props;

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
                overrides.withFallback(host.config()), host.classLoader(), config -> assemble(host, config, overrides));
    }

    private static Environment assemble(HostSystem host, Config config, Config overrides) {
        ClusterSettings settings = new ClusterSettings(config);
        if (settings.nodes > 1) {
            host.requireCluster("A job with tempo.nodes = " + settings.nodes);
        }
        Config shared = overrides.root().keySet().stream()
                .map(key -> config.root().withOnlyKey(key).toConfig())
                .reduce(config.withOnlyPath("tempo"), Config::withFallback);
        CompletableFuture<Environment> assembled = new CompletableFuture<>();
        ActorRef leader = host.spawn(
                "leader",
                Props.create(HostedLeader.class, () -> new HostedLeader(host, settings, shared, assembled))
                        .withDispatcher(HostedNode.DISPATCHER));
        try {
            return assembled.get();
        } catch (ExecutionException e) {
            throw new TempoException(
                    String.valueOf(e.getCause() == null ? e : e.getCause().getMessage()), e.getCause());
        } catch (InterruptedException e) {
            host.system().stop(leader);
            Thread.currentThread().interrupt();
            throw new CancellationException("Node 0 was interrupted while it waited for the other nodes.");
        }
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
        HostSystem host = HostSystem.of(system);
        host.requireCluster("Serving a job");
        CompletableFuture<Void> served = new CompletableFuture<>();
        ActorRef worker = host.spawn(
                HostedWorker.ROLE,
                Props.create(HostedWorker.class, () -> new HostedWorker(host, served))
                        .withDispatcher(HostedNode.DISPATCHER));
        var unused = served.whenComplete((nothing, failure) -> host.system().stop(worker));
        return served;
    }
}
