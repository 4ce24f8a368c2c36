package io.tempo.internal.elastic;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tempo.ChareStoppedError;
import io.tempo.LimitExceededException;
import io.tempo.TempoException;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.sync.Mutex;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.NodeLostException;
import io.tempo.spi.Admissions;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** On node 0, takes each node that the wire has admitted into the running job. */
final class NodeJoins {
    /*
     * 1. All wires learn the node's address.
     * 2. It is joining, and gets the messages for all nodes. Its loss costs the job nothing yet.
     * 3. It gets the state of the keyed and the stepped arrays, and is up before that state changes again.
     * 4. The arrays spread onto it.
     *
     * The first two steps wait for no checkpoint or move, since the new node's failure detector already runs. Nodes pass both
     * halves in the order of their indices, so no index below the count of nodes belongs to one that is still joining.
     */

    private final NodeChangeServices services;
    private final NodeStates states;
    private final Membership membership;
    private final int nodesAtStart;
    private final Mutex introductions = new Mutex();
    private final Mutex enrolments = new Mutex();

    /** Each fires when the node has joined, or with the reason why it has not. */
    private final Map<Integer, Signal<Optional<String>>> joins = new ConcurrentHashMap<>();

    /** The workers that {@link #add} has started, and that are not admitted yet. Guarded by this. */
    private int starting;

    /** Fires when {@link #starting} goes down, and is then replaced. Guarded by this. */
    private Signal<Boolean> nextStartOver = new Signal<>();

    NodeJoins(NodeChangeServices services, NodeStates states) {
        this.services = services;
        this.states = states;
        this.nodesAtStart = services.node().count();
        this.membership = services.membership();
    }

    /** As {@link Admissions.Listener#refusal}. */
    @Nullable
    String refusal() {
        return refusal(0);
    }

    private @Nullable String refusal(int reserved) {
        long nodes = IntStream.range(0, nodesAtStart + joins.size())
                        .filter(node -> !membership.isLost(node))
                        .count()
                + reserved;
        int most =
                Math.max(nodesAtStart, services.node().settings().membership().maxNodes());
        if (services.job().isClosing() || services.job().hasFailed()) {
            return "the job is ending";
        }
        return nodes < most
                ? null
                : "the job has " + NodeManager.describe(most) + " already, and tempo.cluster.max-nodes allows no more";
    }

    /** Starts a worker on this host. The signal fires with what gives its index, or throws. */
    Signal<Supplier<Integer>> add() {
        Signal<Supplier<Integer>> added = new Signal<>();
        String refusal;
        Signal<Boolean> otherStartOver = null;
        synchronized (this) {
            refusal = refusal(0);
            if (refusal == null && starting > 0 && refusal(starting) != null) {
                otherStartOver = nextStartOver;
            } else if (refusal == null) {
                starting++;
            }
        }
        if (refusal != null) {
            added.fire(() -> {
                throw new LimitExceededException("No node can be added: " + refusal + ".");
            });
        } else if (otherStartOver != null) {
            // There may be room all the same: a start can fail, and a worker counts twice just after its admission.
            otherStartOver.subscribe(over -> add().subscribe(added::fire));
        } else {
            start(added);
        }
        return added;
    }

    private void start(Signal<Supplier<Integer>> added) {
        CompletionStage<Integer> unused = services.admissions().startWorker().whenComplete((node, thrown) -> {
            Signal<Boolean> over;
            synchronized (this) {
                starting--;
                over = nextStartOver;
                nextStartOver = new Signal<>();
            }
            if (thrown != null) {
                Throwable cause = thrown instanceof CompletionException ? requireNonNull(thrown.getCause()) : thrown;
                added.fire(() -> {
                    throw new TempoException(requireNonNullElse(cause.getMessage(), cause.toString()), cause);
                });
            } else {
                requireNonNull(joins.get(node))
                        .subscribe(problem -> added.fire(() -> {
                            if (problem.isPresent()) {
                                throw new TempoException("Node " + node + " has not joined: " + problem.get() + ".");
                            }
                            return node;
                        }));
            }
            over.fire(true);
        });
    }

    /** Fires once a node is no longer joining. */
    Signal<Optional<String>> over(int node) {
        return joins.getOrDefault(node, Signal.fired(Optional.empty()));
    }

    /** As {@link Admissions.Listener#onAdmitted}. */
    void onAdmitted(int node) {
        Signal<Optional<String>> joined = new Signal<>();
        joins.put(node, joined);
        long admittedAtNanos = services.node().scheduler().nowNanos();
        Signal<Runnable> introduction = introductions.acquire();
        Signal<Runnable> enrolment = enrolments.acquire();
        services.tasks().start("join of node " + node, task -> {
            Wait wait = () -> "for node " + node + " to join";
            try {
                task.await(introduction, wait);
                task.await(states.introduce(node), wait);
                task.await(states.welcome(node), wait);
                introduction.subscribe(Runnable::run);
                Optional.ofNullable(services.traces()).ifPresent(traces -> traces.setClockOf(node));
                task.await(enrolment, wait);
                services.exclusively(task, () -> enrol(node, admittedAtNanos, task, wait));
                joined.fire(Optional.empty());
            } catch (IOException | RuntimeException | ChareStoppedError e) {
                String problem = services.lostNodes().reasons().getOrDefault(node, ErrorText.describe(e));
                if (!services.job().aborted.hasFired()) {
                    services.base().network().disconnect(node, "it cannot join: " + problem);
                }
                joined.fire(Optional.of(problem));
            } finally {
                introduction.subscribe(Runnable::run);
                enrolment.subscribe(Runnable::run);
            }
        });
    }

    private boolean enrol(int node, long admittedAtNanos, BackgroundTask task, Wait wait) throws IOException {
        services.keyedArrays().copyTo(node, task);
        services.phases().copyTo(node, task);
        Signal<Boolean> isKnownAsUp = new Signal<>();
        Optional<String> problem = services.steppedArrays()
                .enrol(node, () -> states.set(node, Membership.State.UP).subscribe(isKnownAsUp::fire), task);
        if (problem.isPresent() || membership.isLost(node)) {
            throw new IOException(problem.orElse("it is lost"));
        }
        task.await(isKnownAsUp, wait);
        services.node().jobEvents().nodeJoined(node, admittedAtNanos);
        services.node()
                .log()
                .info("node " + node + " has joined; the job has " + membership.active().length + " nodes");
        services.steppedArrays().spread(task);
        try {
            services.keyedArrays().spread(task);
        } catch (IOException | NodeLostException dealtWithElsewhere) {
            // The array has failed and says why, or the loss of a node halts or repairs it. This node has joined all
            // the same.
        }
        states.announce();
        return true;
    }
}
