package io.tempo.internal.monitor;

import static java.util.Objects.requireNonNull;

import io.tempo.DeadlockException;
import io.tempo.TempoException;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.Request;
import io.tempo.internal.diagnosis.StatusReport;
import io.tempo.internal.job.Failure;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * Finds a deadlock of the whole job: every live chare waits with no timeout, and no message is in flight. Node 0 runs
 * the checks. The same checks serve {@code awaitQuiescence}.
 */
public final class DeadlockDetector {
    /*
     * Detection adds only two counters to sending and waiting: one of packets, and one of the times that a strand has
     * parked. From time to time, and only while all chares of node 0 wait, node 0 takes a snapshot of those counters on
     * every node. If two snapshots in a row are equal, then no strand ran and no packet left or arrived between them.
     * If they also count as many packets received as sent, nothing can ever move.
     */

    private static final long PERIOD_NANOS = 200_000_000;

    private final NodeContext node;
    private final MonitorServices services;
    private final Pinning pinning;
    private final StatusCollector status;
    private final Supplier<@Nullable TempoException> likelyCause;

    /**
     * The strand that was last found not to be stuck. It is checked first, which usually saves a walk over all chares.
     */
    private volatile @Nullable Strand lastActiveStrand;

    private record Snapshot(boolean isStill, long waiters, long parks, long sent, long received) {
        static final Snapshot ALIVE = new Snapshot(false, 0, 0, 0, 0);

        Snapshot plus(Snapshot other) {
            return new Snapshot(
                    isStill && other.isStill,
                    waiters + other.waiters,
                    parks + other.parks,
                    sent + other.sent,
                    received + other.received);
        }
    }

    /** {@code likelyCause} gives a reason for a deadlock that the waits themselves do not show, or null. */
    public DeadlockDetector(
            MonitorServices services,
            Pinning pinning,
            StatusCollector status,
            Supplier<@Nullable TempoException> likelyCause) {
        this.likelyCause = likelyCause;
        this.node = services.node();
        this.services = services;
        this.pinning = pinning;
        this.status = status;
        services.rpc().onRequest(AwaitStillness.class, request -> {
            Signal<Snapshot> answer = new Signal<>();
            answerWhenStill(answer);
            return answer;
        });
        services.rpc().onRequest(TakeSnapshot.class, request -> Signal.fired(snapshot(false)));
    }

    /** Starts the periodic checks. A deadlock is thrown in {@code main}. */
    public void start(LocalChare main) {
        checkLater(main, List.of());
    }

    private void checkLater(LocalChare main, List<Snapshot> previous) {
        node.scheduler().whenIdle(PERIOD_NANOS, () -> check(main, previous));
    }

    private void check(LocalChare main, List<Snapshot> previous) {
        if (services.job().isClosing() || services.job().hasFailed()) {
            return;
        }
        if (main.currentWaiter().strand().parksIfStuck() < 0 || isObviouslyActive(true)) {
            checkLater(main, List.of());
            return;
        }
        services.rpc().askAll(new AwaitStillness()).subscribe(snapshots -> {
            if (proveStillness(previous, snapshots)) {
                breakDeadlock(main);
            } else {
                checkLater(main, snapshots);
            }
        });
    }

    private static boolean proveStillness(List<Snapshot> previous, List<Snapshot> snapshots) {
        Snapshot whole = snapshots.stream().reduce(Snapshot::plus).orElseThrow();
        return whole.isStill && whole.sent == whole.received && snapshots.equals(previous);
    }

    /**
     * Blocks until no chare can run and nothing is in flight. The main chare, inboxes and periodic timers do not count.
     */
    public void awaitQuiescence(LocalChare main) {
        Wait wait = Wait.in("awaitQuiescence", () -> "for the job to fall quiet");
        List<Snapshot> previous = List.of();
        for (long pause = PERIOD_NANOS / 1024; ; pause = Math.min(2 * pause, PERIOD_NANOS / 8)) {
            List<Snapshot> snapshots = requireNonNull(
                    main.await(services.rpc().askAll(new TakeSnapshot()), wait, Scheduler.NO_DEADLINE - 1));
            if (proveStillness(previous, snapshots)) {
                return;
            }
            previous = snapshots;
            main.pause(wait, node.scheduler().nowNanos() + pause);
        }
    }

    /**
     * Tells whether a quick check shows that something on this node can still run. With {@code countsAll}, the main
     * chare, inboxes and periodic timers count too.
     */
    private boolean isObviouslyActive(boolean countsAll) {
        Strand known = lastActiveStrand;
        boolean isStarved = countsAll && pinning.holdsEveryCarrier();
        return (node.scheduler().runnable() > 0 && !isStarved)
                || services.timers().hasOneOff()
                || services.job().hasBackgroundWork()
                || (countsAll && services.timers().hasPeriodic())
                || (countsAll && services.hostThreads().hosted().stream().anyMatch(set -> !isStuck(set.chareInSlot(0))))
                || (!isStarved && known != null && known.waiting() != null && known.parksIfStuck() < 0);
    }

    private Snapshot snapshot(boolean countsAll) {
        long received = services.network().packetsReceived();
        if (isObviouslyActive(countsAll)) {
            return Snapshot.ALIVE;
        }
        lastActiveStrand = null;
        // While pinned chares hold every carrier, the others cannot run, whether they are ready or not.
        boolean isStarved = countsAll && pinning.holdsEveryCarrier();
        long waiters = 0;
        long parks = 0;

        for (ChareSet set : services.directory().sets()) {
            if (!countsAll && set.id.kind().isHosted()) {
                continue;
            }
            for (Strand strand : isStarved ? set.busyStrands() : set.strands()) {
                int strandParks = strand.parksIfStuck();
                if (strandParks < 0) {
                    lastActiveStrand = set.id.kind().isHosted() ? null : strand;
                    return Snapshot.ALIVE;
                }
                waiters++;
                parks += strandParks;
            }
        }
        return new Snapshot(
                !isObviouslyActive(countsAll),
                waiters,
                parks,
                services.network().packetsSent(),
                received);
    }

    /**
     * Tells whether a hosted chare is stuck. Null means that its thread is closing its inbox, and may yet wake another
     * chare.
     */
    private static boolean isStuck(@Nullable LocalChare hosted) {
        return hosted != null && hosted.currentWaiter().strand().parksIfStuck() >= 0;
    }

    /**
     * Answers with a snapshot. A worker waits until it is still, so a job that is busy there causes no further
     * messages.
     */
    private void answerWhenStill(Signal<Snapshot> answer) {
        Snapshot snapshot = snapshot(true);
        if (snapshot.isStill || node.index() == 0 || services.job().isClosing()) {
            answer.fire(snapshot);
        } else {
            node.scheduler().whenIdle(PERIOD_NANOS, () -> answerWhenStill(answer));
        }
    }

    private record AwaitStillness() implements SnapshotRequest {}

    private record TakeSnapshot() implements SnapshotRequest {}

    private interface SnapshotRequest extends Request<Snapshot> {

        @Override
        default Snapshot answerOfLostNode() {
            return Snapshot.ALIVE;
        }

        @Override
        default boolean isObservation() {
            return true;
        }
    }

    private void breakDeadlock(LocalChare main) {
        int[] nodes = services.membership().live();
        status.ofJob()
                .subscribe(report -> services.stopper()
                        .prepareToStopAllButMain()
                        .subscribe(done -> {
                            requireNonNull(main.driver).declareDeadlock(explain(report));
                            services.stopper().stopPrepared(nodes);
                            main.currentWaiter().strand().wake();
                            start(main);
                        }));
    }

    /** Builds the exception. If a failure has not been thrown to anyone yet, it is named as the likely cause. */
    private DeadlockException explain(StatusReport report) {
        Failure failure = services.failures().firstUntold();
        TempoException cause = failure != null ? failure.toException(node) : likelyCause.get();
        if (cause == null) {
            return new DeadlockException(report.asDeadlock());
        }
        DeadlockException deadlock = new DeadlockException(report.asDeadlock()
                .replaceFirst("\n", Matcher.quoteReplacement("\n  Before that, " + cause.getMessage() + "\n")));
        deadlock.initCause(cause);
        return deadlock;
    }
}
