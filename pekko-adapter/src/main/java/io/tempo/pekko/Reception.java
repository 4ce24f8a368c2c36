package io.tempo.pekko;

import io.tempo.TempoException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.pekko.actor.Address;
import org.jspecify.annotations.Nullable;

/** Node 0's side of the exchange in {@link Note}: it admits the other nodes, and starts the job when all are in. */
final class Reception {
    private static final long LOOK_MILLIS = 10;

    private final ClusterSettings settings;
    private final ClusterWire wire;
    private final Job job;
    private final Fingerprint fingerprint;
    private final Map<Integer, Note.Hello> admitted = new TreeMap<>();
    private @Nullable List<Endpoint> roster;
    private @Nullable String failure;

    Reception(ClusterSettings settings, ClusterWire wire, Job job, Fingerprint fingerprint) {
        this.settings = settings;
        this.wire = wire;
        this.job = job;
        this.fingerprint = fingerprint;
    }

    void open() {
        wire.join(wire.endpoint, job.salt());
        wire.pekko.receiveNotes(note -> {
            if (note instanceof Note.Hello hello) {
                answer(hello);
            } else if (note instanceof Note.Goodbye goodbye) {
                wire.onGoodbye(goodbye);
            }
        });
    }

    /** Blocks until the job has started. If it cannot, the nodes that wait are told why. */
    synchronized void awaitAll() {
        long deadlineNanos = System.nanoTime() + settings.joinTimeout.toNanos();
        try {
            for (List<Integer> absent = absentNodes(); !absent.isEmpty(); absent = absentNodes()) {
                failure = failure != null ? failure : wire.inbound.firstLoss.getNow(null);
                if (failure != null) {
                    throw new TempoException(failure);
                }
                if (System.nanoTime() - deadlineNanos > 0) {
                    throw new TempoException(describeAbsence(absent));
                }
                TimeUnit.MILLISECONDS.timedWait(this, LOOK_MILLIS);
            }
            start();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw turnAway(new CancellationException("Node 0 was interrupted while it waited for the other nodes."));
        } catch (TempoException e) {
            throw turnAway(e);
        }
    }

    private RuntimeException turnAway(RuntimeException cause) {
        String reason = String.valueOf(cause.getMessage());
        failure = reason;
        admitted.values().forEach(hello -> wire.pekko.tell(hello.endpoint(), new Note.Refusal(hello.nonce(), reason)));
        return cause;
    }

    private List<Integer> absentNodes() {
        Set<Address> members = new HashSet<>();
        wire.pekko.cluster.state().getMembers().forEach(member -> members.add(member.address()));
        return IntStream.range(1, settings.nodes)
                .filter(node -> {
                    Note.Hello hello = admitted.get(node);
                    return hello == null || !members.contains(wire.pekko.addressOf(hello.endpoint()));
                })
                .boxed()
                .toList();
    }

    private String describeAbsence(List<Integer> absent) {
        String nodes = String.join(", ", absent.stream().map(String::valueOf).toList());
        return (absent.size() == 1 ? "Node " : "Nodes ") + nodes + " did not join at " + wire.endpoint + " within "
                + ClusterSettings.describe(settings.joinTimeout) + " (tempo.cluster.join-timeout)."
                + (settings.seed == null
                        ? ""
                        : " Start each with `tempo node`, its index, and this job's seed and secret or certificates.");
    }

    private void start() {
        List<Endpoint> all = new ArrayList<>(List.of(wire.endpoint));
        admitted.values().forEach(hello -> all.add(hello.endpoint()));
        roster = all;
        wire.start(all);
        admitted.values().forEach(this::answer);
    }

    private synchronized void answer(Note.Hello hello) {
        wire.pekko.tell(hello.endpoint(), answerTo(hello));
    }

    private Note answerTo(Note.Hello hello) {
        if (!hello.salt().equals(job.salt())) {
            return new Note.Challenge(hello.nonce(), job.salt());
        }
        List<String> objections = objectionsTo(hello);
        if (!objections.isEmpty()) {
            String reason = "Node " + hello.index() + " at " + hello.endpoint() + " is refused: "
                    + String.join("; ", objections) + ".";
            // A job that is already running loses nothing by turning a node away.
            failure = roster == null && failure == null ? reason : failure;
            return new Note.Refusal(hello.nonce(), reason);
        }
        if (failure != null) {
            return new Note.Refusal(hello.nonce(), failure);
        }
        admitted.put(hello.index(), hello);
        if (roster == null) {
            return new Note.Admission(hello.nonce());
        }
        return new Note.Start(hello.nonce(), job, roster, settings.seed == null ? null : settings.rendered());
    }

    private List<String> objectionsTo(Note.Hello hello) {
        Note.Hello earlier = admitted.get(hello.index());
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
