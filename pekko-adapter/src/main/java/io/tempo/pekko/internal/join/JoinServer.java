package io.tempo.pekko.internal.join;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.ClusterSettings;
import io.tempo.pekko.internal.config.Endpoint;
import io.tempo.pekko.internal.config.JobIdentity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Node 0's side of the protocol in {@link JoinMessage}: it admits the workers, and starts the job when all have joined.
 */
public final class JoinServer {
    private static final long POLL_MILLIS = 10;

    private final ClusterSettings settings;
    private final JoinTransport transport;
    private final JobIdentity job;
    private final Fingerprint fingerprint;
    private final Map<Integer, JoinMessage.Hello> admitted = new TreeMap<>();
    private @Nullable List<Endpoint> endpoints;
    private @Nullable String failure;

    public JoinServer(ClusterSettings settings, JoinTransport transport, JobIdentity job, Fingerprint fingerprint) {
        this.settings = settings;
        this.transport = transport;
        this.job = job;
        this.fingerprint = fingerprint;
    }

    public void open() {
        transport.joinCluster(transport.endpoint(), job.salt());
        transport.receive(message -> {
            if (message instanceof JoinMessage.Hello hello) {
                answer(hello);
            }
        });
    }

    /** Blocks until the job has started. If it cannot start, this tells the waiting workers why, and throws. */
    public synchronized void awaitAll() {
        long deadlineNanos = System.nanoTime() + settings.joinTimeout.toNanos();
        try {
            for (List<Integer> absent = absentNodes(); !absent.isEmpty(); absent = absentNodes()) {
                failure = failure != null ? failure : transport.firstLoss();
                if (failure != null) {
                    throw new TempoException(failure);
                }
                if (System.nanoTime() - deadlineNanos > 0) {
                    throw new TempoException(describeAbsence(absent));
                }
                TimeUnit.MILLISECONDS.timedWait(this, POLL_MILLIS);
            }
            start();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw refuseAdmittedNodes(
                    new CancellationException("Node 0 was interrupted while it waited for the other nodes."));
        } catch (TempoException e) {
            throw refuseAdmittedNodes(e);
        }
    }

    private RuntimeException refuseAdmittedNodes(RuntimeException cause) {
        String reason = String.valueOf(cause.getMessage());
        failure = reason;
        admitted.values()
                .forEach(hello -> transport.tell(hello.endpoint(), new JoinMessage.Refusal(hello.nonce(), reason)));
        return cause;
    }

    private List<Integer> absentNodes() {
        Set<Endpoint> members = transport.clusterMembersAmong(
                admitted.values().stream().map(JoinMessage.Hello::endpoint).toList());
        return IntStream.range(1, settings.nodes)
                .filter(node -> {
                    JoinMessage.Hello hello = admitted.get(node);
                    return hello == null || !members.contains(hello.endpoint());
                })
                .boxed()
                .toList();
    }

    private String describeAbsence(List<Integer> absent) {
        String nodes = String.join(", ", absent.stream().map(String::valueOf).toList());
        return (absent.size() == 1 ? "Node " : "Nodes ") + nodes + " did not join at " + transport.endpoint()
                + " within "
                + ClusterSettings.describe(settings.joinTimeout) + " (tempo.cluster.join-timeout)."
                + (settings.seed == null
                        ? ""
                        : " Start each with `tempo node`, its index, and this job's seed and secret or certificates.");
    }

    private void start() {
        List<Endpoint> all = new ArrayList<>(List.of(transport.endpoint()));
        admitted.values().forEach(hello -> all.add(hello.endpoint()));
        endpoints = all;
        transport.start(all);
        admitted.values().forEach(this::answer);
    }

    private synchronized void answer(JoinMessage.Hello hello) {
        transport.tell(hello.endpoint(), answerTo(hello));
    }

    private JoinMessage answerTo(JoinMessage.Hello hello) {
        if (!hello.salt().equals(job.salt())) {
            return new JoinMessage.Challenge(hello.nonce(), job.salt());
        }
        List<String> problems = problemsWith(hello);
        if (!problems.isEmpty()) {
            String reason = "Node " + hello.index() + " at " + hello.endpoint() + " is refused: "
                    + String.join("; ", problems) + ".";
            // A refusal fails a job that is still starting, but not one that is already running.
            failure = endpoints == null && failure == null ? reason : failure;
            return new JoinMessage.Refusal(hello.nonce(), reason);
        }
        if (failure != null) {
            return new JoinMessage.Refusal(hello.nonce(), failure);
        }
        admitted.put(hello.index(), hello);
        if (endpoints == null) {
            return new JoinMessage.Admission(hello.nonce());
        }
        return new JoinMessage.Start(hello.nonce(), job, endpoints, settings.seed == null ? null : settings.rendered());
    }

    private List<String> problemsWith(JoinMessage.Hello hello) {
        JoinMessage.Hello earlier = admitted.get(hello.index());
        if (earlier != null && !earlier.nonce().equals(hello.nonce())) {
            return List.of("the node at " + earlier.endpoint() + " has that index already");
        }
        if (hello.index() >= settings.nodes) {
            return List.of("the job has " + settings.nodes + " nodes (tempo.nodes), so the last index is "
                    + (settings.nodes - 1));
        }
        return hello.fingerprint().differencesFrom(fingerprint);
    }
}
