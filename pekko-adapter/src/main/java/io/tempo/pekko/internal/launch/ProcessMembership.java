package io.tempo.pekko.internal.launch;

import static java.util.Objects.requireNonNull;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.Binding;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.JobIdentity;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.standalone.Membership;
import io.tempo.pekko.internal.standalone.StandaloneWire;
import io.tempo.pekko.internal.tcp.DirectCarrier;
import io.tempo.pekko.internal.wire.Fault;
import io.tempo.pekko.internal.wire.Inbound;
import io.tempo.spi.Environment;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Brings together a job whose workers node 0 starts on its own host, with no Pekko. The pipes to the workers' processes
 * carry what the join protocol would: each worker reports its port, and node 0 answers with the ports of all. The end
 * of a process, or of its pipe, tells of a node's end.
 */
public final class ProcessMembership implements Membership {

    private final ClusterSettings settings;

    /** It is 0 on node 0, and on a worker that is to join a running job. */
    private final int self;

    private final Inbound inbound;
    private final String host;
    private final DirectCarrier carrier;
    private final StandaloneWire wire;

    /** Null on a worker. */
    private final @Nullable LocalWorkers workers;

    public ProcessMembership(ClusterSettings settings, int self, Inbound inbound, @Nullable LocalWorkers workers) {
        this.settings = settings;
        this.self = self;
        this.inbound = inbound;
        this.workers = workers;
        Binding binding = Binding.of(settings);
        host = binding.host();
        carrier = new DirectCarrier(binding, settings.failureTimeout, inbound);
        wire = new StandaloneWire(settings, inbound, carrier, this);
    }

    /** Returns the node's wire. Closing it closes this too. */
    public StandaloneWire wire() {
        return wire;
    }

    /** On node 0: blocks until all workers listen, and then starts the job. */
    public void startJob(JobIdentity job, Secret secret) {
        LocalWorkers started = requireNonNull(workers);
        List<Integer> ports = new ArrayList<>(List.of(carrier.dataPort()));
        ports.addAll(awaitPorts(started.ports()));
        wire.start(0, ports.stream().map(this::endpointAt).toList(), secret.forJob(job.salt()));
        started.announce(announcement(job, ports.size()));
        wire.admissions().setLauncher(() -> {
            LocalWorkers.Place place = new LocalWorkers.Place();
            CompletableFuture<Void> unused = place.port.port.thenAccept(port -> {
                int node = wire.admissions().admit(endpointAt(port));
                place.admitAs(node);
                place.announcement.complete(announcement(job, node + 1));
            });
            return started.add(place, settings, secret);
        });
    }

    /** Returns the line that describes the job, with the ports of its first {@code nodes} nodes. */
    private String announcement(JobIdentity job, int nodes) {
        StringJoiner line = new StringJoiner(" ")
                .add(job.salt())
                .add(Long.toString(ChronoUnit.MICROS.between(Instant.EPOCH, job.start())));
        wire.endpoints().stream().limit(nodes).forEach(node -> line.add(String.valueOf(node.dataPort())));
        return line.toString();
    }

    private List<Integer> awaitPorts(List<CompletableFuture<Integer>> ports) {
        try {
            CompletableFuture.anyOf(
                            CompletableFuture.allOf(ports.toArray(new CompletableFuture<?>[0])), inbound.firstLoss)
                    .get(settings.joinTimeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Node 0 was interrupted while it waited for the other nodes.");
        } catch (ExecutionException | TimeoutException e) {
            List<String> absent = IntStream.range(0, ports.size())
                    .filter(worker -> !ports.get(worker).isDone())
                    .mapToObj(worker -> String.valueOf(worker + 1))
                    .toList();
            if (!absent.isEmpty()) {
                throw new TempoException(
                        (absent.size() == 1 ? "Node " : "Nodes ") + String.join(", ", absent) + " did not join within "
                                + ClusterSettings.describe(settings.joinTimeout) + " (tempo.cluster.join-timeout).");
            }
        }
        if (inbound.firstLoss.isDone()) {
            throw new TempoException(inbound.firstLoss.join());
        }
        return ports.stream().map(CompletableFuture::join).toList();
    }

    int port() {
        return carrier.dataPort();
    }

    /** On a worker: starts the job that node 0's line describes, and returns the environment in which to serve it. */
    Environment joinAsWorker(String line, Secret secret, ClassLoader classLoader) {
        List<String> words = List.of(line.split(" ", -1));
        JobIdentity job =
                new JobIdentity(words.get(0), Instant.EPOCH.plus(Long.parseLong(words.get(1)), ChronoUnit.MICROS));
        List<Endpoint> nodes = words.stream()
                .skip(2)
                .map(Integer::valueOf)
                .map(this::endpointAt)
                .toList();
        wire.start(self != 0 ? self : nodes.size() - 1, nodes, secret.forJob(job.salt()));
        return job.environment(settings.config, classLoader, wire);
    }

    private Endpoint endpointAt(int port) {
        return new Endpoint(host, port, port);
    }

    @Override
    public boolean isReachable(Endpoint node) {
        return false;
    }

    @Override
    public void onGone(Endpoint node) {}

    /** A worker says nothing, since its exit code tells node 0 of any fault. */
    @Override
    public void leave(List<Endpoint> nodes, @Nullable Fault fault) {
        if (workers != null) {

            workers.awaitEnd();
        }
    }

    @Override
    public void close() {}
}
