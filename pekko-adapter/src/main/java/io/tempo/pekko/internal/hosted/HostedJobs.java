package io.tempo.pekko.internal.hosted;

import com.typesafe.config.Config;
import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.spi.Environment;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Props;

/** Starts the actor that makes an application's ActorSystem a node of a job. */
public final class HostedJobs {
    private HostedJobs() {}

    /** Makes the system node 0, and blocks until the other nodes have joined. */
    public static Environment assemble(HostSystem host, Config config, Config overrides) {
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

    /** Offers the system as a worker. The future completes when the job ends, and cancelling it stops the worker. */
    public static CompletableFuture<Void> serve(HostSystem host) {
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
