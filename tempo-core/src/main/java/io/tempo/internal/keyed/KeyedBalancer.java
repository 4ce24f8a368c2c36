package io.tempo.internal.keyed;

import io.tempo.ChareStoppedError;
import io.tempo.PeerFailedException;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.balance.RangeBalancer;
import io.tempo.internal.balance.RangeReview;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.JobState;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.ErrorText;
import io.tempo.internal.task.NodeLostException;
import io.tempo.internal.task.NodeTask;
import io.tempo.internal.trace.job.MoveReason;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Measures the load of keyed arrays, and has their elements moved if that pays. A measurement ends when some node finds
 * that {@code tempo.balance.period} has passed as one of its calls ends. So an idle array costs nothing.
 */
public final class KeyedBalancer {
    private final KeyedArrays arrays;
    private final KeyedServices services;
    private final NodeContext node;
    private final BackgroundTask.Starter tasks;

    // On node 0, and guarded by this. One array at a time has its turn, so that no element's call is in two moves at
    // once.
    private final Set<Id> due = new LinkedHashSet<>();
    private @Nullable Signal<Boolean> turnOver;
    private boolean isSuspended;

    // On node 0.
    private final Map<KeyedArray, History> histories = new ConcurrentHashMap<>();

    /** What is known of one array. Only the array's turn uses it. */
    private static final class History {
        final RangeBalancer balancer;
        RangeReview review;
        int[] nodes = {};
        long measuredAtNanos;
        long calls;
        boolean hasWarned;

        History(double threshold, long measuredAtNanos) {
            this.balancer = new RangeBalancer(threshold);
            this.review = new RangeReview(threshold);
            this.measuredAtNanos = measuredAtNanos;
        }
    }

    private record Measure(Id array) implements CombinedRequest<RangeBalancer.Totals> {
        @Override
        public RangeBalancer.Totals answerOfLostNode() {
            return new RangeBalancer.Totals(0, 0, 0, 0);
        }

        @Override
        public RangeBalancer.Totals combine(RangeBalancer.Totals first, RangeBalancer.Totals second) {
            return first.plus(second);
        }
    }

    private record ForgetLoads(Id array) implements ControlMessage {}

    /** {@code isHoldingMessages} tells whether messages that this node's elements have sent may still be on this node. */
    public KeyedBalancer(KeyedArrays arrays, BackgroundTask.Starter tasks, BooleanSupplier isHoldingMessages) {
        this.arrays = arrays;
        this.services = arrays.services;
        this.node = services.node();
        this.tasks = tasks;
        services.tasks().add(new ElementTransfer(arrays, isHoldingMessages));
        Rpc rpc = services.rpc();
        rpc.on(KeyedMessages.Busy.class, this::onBusy);
        rpc.on(
                ForgetLoads.class,
                message -> arrays.ifLive(message.array, array -> array.elements.forgetElementLoads()));
        rpc.onRequest(Measure.class, request -> {
            KeyedArray array = arrays.find(request.array);
            if (array == null) {
                return Signal.fired(request.answerOfLostNode());
            }
            array.beginMeasurement();
            return Signal.fired(RangeBalancer.Totals.ofNode(
                    array.elements.takeLoad(), node.scheduler().parallelism(), array.elements.takes()));
        });
    }

    private void onBusy(KeyedMessages.Busy busy) {
        if (node.index() == Membership.COORDINATOR) {
            synchronized (this) {
                due.add(busy.array());
            }
            beginTurn();
            return;
        }
        arrays.ifLive(busy.array(), array -> {
            if (array.takeBusyReport()) {
                services.rpc().tellParent(busy);
            }
        });
    }

    /** Work on the keyed arrays, during which no other moves their elements. */
    public interface ExclusiveWork<T> {
        T run() throws IOException;
    }

    /** On node 0, runs work while no array is being made, balanced, saved, restored or fitted to other nodes. */
    public <T> T exclusively(BackgroundTask task, Wait wait, ExclusiveWork<T> work) throws IOException {
        Signal<Runnable> acquired = arrays.mutex.acquire();
        try {
            task.await(acquired, wait);
            task.await(suspend(), wait);
            return work.run();
        } finally {
            acquired.subscribe(release -> {
                resume();
                release.run();
            });
        }
    }

    /** Begins no more turns until {@link #resume}. Fires once none is under way. */
    private synchronized Signal<Boolean> suspend() {
        isSuspended = true;
        return turnOver != null ? turnOver : Signal.fired(true);
    }

    private void resume() {
        synchronized (this) {
            isSuspended = false;
        }
        beginTurn();
    }

    private void beginTurn() {
        Id id;
        Signal<Boolean> over = new Signal<>();
        synchronized (this) {
            if (isSuspended || turnOver != null || due.isEmpty()) {
                return;
            }
            id = due.iterator().next();
            due.remove(id);
            turnOver = over;
        }
        JobState job = services.chares().job();
        job.countBackgroundWork(true);
        tasks.start("keyed balancer", task -> {
            try {
                arrays.ifLive(id, array -> takeTurn(array, task));
            } finally {
                synchronized (this) {
                    turnOver = null;
                }
                over.fire(true);
                beginTurn();
                job.countBackgroundWork(false);
            }
        });
    }

    private void takeTurn(KeyedArray array, BackgroundTask task) {
        try {
            if (!array.isHalted()) {
                balance(array, task);
            }
        } catch (NodeLostException | ChareStoppedError | PeerFailedException over) {
            // The loss of a node, or the end of the job, halts or repairs the array on every node.
        } catch (IOException | RuntimeException | Error e) {
            array.failMove(ErrorText.describe(e));
        }
    }

    private void balance(KeyedArray array, BackgroundTask task) throws IOException {
        Id id = array.id;
        History history = historyOf(array);
        int[] nodes = services.membership().active();
        Wait wait = () -> "for the load of " + id;
        RangeBalancer.Totals totals = task.await(services.rpc().askAll(nodes, new Measure(id)), wait);
        long nowNanos = node.scheduler().nowNanos();
        long lastedNanos = nowNanos - history.measuredAtNanos;
        history.measuredAtNanos = nowNanos;
        RangeReview.Work work = new RangeReview.Work(totals.nanos(), totals.calls() - history.calls, lastedNanos);
        history.calls = totals.calls();
        if (!Arrays.equals(nodes, history.nodes)) {
            // What other nodes got done says nothing about these.
            history.nodes = nodes;
            history.review = new RangeReview(node.settings().steps().threshold());
        }
        if (!Arrays.stream(nodes).allMatch(services.membership()::isUp)) {
            // A node that is leaving must not get elements back.
            return;
        }
        Optional<KeyRanges> back = history.review.review(work);
        if (back.isPresent()) {
            history.balancer.restart();
            move(array, history, back.get(), MoveReason.UNDO, "the last move did not pay", task);
        } else if (history.balancer.observe(totals, lastedNanos) && history.review.allowsMove()) {
            Optional<KeyRanges> better = history.balancer.propose(services.tasks()
                    .on(nodes, KeyedArrays.class, task, wait)
                    .ask((shares, unused) -> List.of(loadOf(shares, id)), NodeTask.Combiner.concatenation()));
            if (better.isPresent()) {
                history.review.onMove(array.ranges());
                String detail = String.format(
                        Locale.ROOT,
                        "the busiest node had %.1f times its share of the load",
                        totals.slowestNodeNanos() * totals.cores() / totals.nanos());
                move(array, history, better.get(), MoveReason.BALANCE, detail, task);
            }
        }
        if (history.balancer.isAtStart()) {
            services.rpc().tellAll(nodes, new ForgetLoads(id));
        }
    }

    private void move(
            KeyedArray array, History history, KeyRanges ranges, MoveReason reason, String detail, BackgroundTask task)
            throws IOException {
        ElementTransfer.Report sent = Migration.run(services, array.id, ranges, history.nodes, reason, detail, task);
        // Begin a new measurement, since neither the pause nor the calls that ended in it say anything of the new
        // ranges.
        Wait wait = () -> "for the load of " + array.id;
        history.calls = task.await(services.rpc().askAll(history.nodes, new Measure(array.id)), wait)
                .calls();
        history.measuredAtNanos = node.scheduler().nowNanos();
        report(array, history, detail, sent);
    }

    private History historyOf(KeyedArray array) {
        History known = histories.get(array);
        if (known != null) {
            return known;
        }
        History history = new History(node.settings().steps().threshold(), array.madeAtNanos);
        histories.put(array, history);
        array.halted.subscribe(halted -> histories.remove(array));
        return history;
    }

    private static RangeBalancer.NodeLoad loadOf(KeyedArrays arrays, Id id) {
        List<RangeBalancer.Stretch> movable = new ArrayList<>();
        LongAdder fixedNanos = new LongAdder();
        arrays.ifLive(
                id,
                array -> array.elements.forEachLoad((position, nanos, isFixed) -> {
                    if (isFixed) {
                        fixedNanos.add(nanos);
                    } else {
                        movable.add(new RangeBalancer.Stretch(position, nanos));
                    }
                }));
        NodeContext here = arrays.services.node();
        return RangeBalancer.NodeLoad.of(here.index(), here.scheduler().parallelism(), fixedNanos.sum(), movable);
    }

    private void report(KeyedArray array, History history, String reason, ElementTransfer.Report sent) {
        if (sent.moved() > 0) {
            node.log()
                    .info("moved " + sent.moved() + (sent.moved() == 1 ? " element of " : " elements of ") + array.id
                            + ", since " + reason);
        }
        if (!sent.obstacle().isEmpty() && !history.hasWarned) {
            history.hasWarned = true;
            node.log()
                    .warn(sent.obstacle() + ". Any other such element of " + array.id + " will stay where it is too.");
        }
    }
}
