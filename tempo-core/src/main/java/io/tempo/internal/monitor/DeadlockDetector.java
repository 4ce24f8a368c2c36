package io.tempo.internal.monitor;

import static java.util.Objects.requireNonNull;

import io.tempo.DeadlockException;
import io.tempo.TempoException;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.cluster.CombinedRequest;
import io.tempo.internal.codec.value.Fingerprint;
import io.tempo.internal.diagnosis.StatusReport;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.Workload;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.OptionalLong;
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
     * If they also count as many packets received as sent, nothing can ever move. The snapshots are added up
     * on their way to node 0, with a hash of each node's counters, so that changes on two nodes cannot cancel out.
     *
     * While something can plainly run, the checks become rarer. Only one such pause lies between the moment at which the
     * job gets stuck and the checks that prove it.
     */

    private static final long PERIOD_NANOS = 200_000_000;
    private static final long LONGEST_PERIOD_NANOS = 800_000_000;

    private final NodeContext node;
    private final MonitorServices services;
    private final Pinning pinning;
    private final StatusCollector status;
    private final Supplier<@Nullable TempoException> likelyCause;

    /**
     * The strand that was last found not to be stuck. It is checked first, which usually saves a walk over all chares.
     */
    private volatile @Nullable Strand lastActiveStrand;

    private record Snapshot(boolean isStill, long hash, long packetsInFlight) {
        static final Snapshot ALIVE = new Snapshot(false, 0, 0);

        Snapshot plus(Snapshot other) {
            return new Snapshot(isStill && other.isStill, hash + other.hash, packetsInFlight + other.packetsInFlight);
        }

        boolean provesStillnessSince(Snapshot previous) {
            return isStill && packetsInFlight == 0 && equals(previous);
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
            answerWhenStill(answer, PERIOD_NANOS);
            return answer;
        });
        services.rpc().onRequest(TakeSnapshot.class, request -> Signal.fired(snapshot(false)));
    }

    /** Starts the periodic checks. A deadlock is thrown in {@code main}. */
    public void start(LocalChare main) {
        checkLater(main, Snapshot.ALIVE, PERIOD_NANOS);
    }

    private void checkLater(LocalChare main, Snapshot previous, long periodNanos) {
        node.scheduler().whenIdle(periodNanos, () -> check(main, previous, periodNanos));
    }

    private static long longerThan(long periodNanos) {
        return Math.min(2 * periodNanos, LONGEST_PERIOD_NANOS);
    }

    private void check(LocalChare main, Snapshot previous, long periodNanos) {
        if (services.job().isClosing() || services.job().hasFailed()) {
            return;
        }
        if (main.currentWaiter().strand().parksIfStuck() < 0 || isObviouslyActive(true)) {
            checkLater(main, Snapshot.ALIVE, longerThan(periodNanos));
            return;
        }
        services.rpc().askAll(new AwaitStillness()).subscribe(snapshot -> {
            if (snapshot.provesStillnessSince(previous)) {
                breakDeadlock(main);
            } else {
                checkLater(main, snapshot, PERIOD_NANOS);
            }
        });
    }

    /**
     * Blocks until no chare can run and nothing is in flight. The main chare, inboxes and periodic timers do not count.
     */
    public void awaitQuiescence(LocalChare main) {
        Wait wait = Wait.in("awaitQuiescence", () -> "for the job to fall quiet");
        main.recordAsOneWait(wait.operation(), () -> checkUntilQuiet(main, wait));
    }

    private void checkUntilQuiet(LocalChare main, Wait wait) {
        Snapshot previous = Snapshot.ALIVE;
        long startNanos = node.scheduler().nowNanos();
        while (true) {
            Snapshot snapshot = requireNonNull(
                    main.await(services.rpc().askAll(new TakeSnapshot()), wait, Scheduler.NO_DEADLINE - 1));
            if (snapshot.provesStillnessSince(previous)) {
                return;
            }
            boolean looksQuiet = snapshot.provesStillnessSince(snapshot) && !previous.provesStillnessSince(previous);
            previous = snapshot;
            if (!looksQuiet) {
                // The pause is a share of the wait so far, which bounds both the delay and the number of checks.
                long nowNanos = node.scheduler().nowNanos();
                main.pause(
                        wait,
                        nowNanos + Math.clamp((nowNanos - startNanos) / 8, PERIOD_NANOS / 2048, PERIOD_NANOS / 8));
            }
        }
    }

    /**
     * Returns a number that stays the same for as long as a quiescence lasts, or none if a chare can run or a message is in
     * flight.
     */
    public Signal<OptionalLong> quiescenceStamp() {
        return services.rpc()
                .askAll(new TakeSnapshot())
                .map(snapshot -> snapshot.provesStillnessSince(snapshot)
                        ? OptionalLong.of(snapshot.hash)
                        : OptionalLong.empty());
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
        long workload = isStarved ? 0 : services.job().workloadStamp();
        if (workload == Workload.ACTIVE) {
            return Snapshot.ALIVE;
        }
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
        boolean isStill = !isObviouslyActive(countsAll);
        long sent = services.network().packetsSent();
        long hash = node.index();
        for (long counter : new long[] {workload, waiters, parks, sent, received}) {
            hash = Fingerprint.mix(hash, counter);
        }
        return new Snapshot(isStill, hash, sent - received);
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
    private void answerWhenStill(Signal<Snapshot> answer, long periodNanos) {
        Snapshot snapshot = snapshot(true);
        if (snapshot.isStill || node.index() == 0 || services.job().isClosing()) {
            answer.fire(snapshot);
        } else {
            node.scheduler().whenIdle(periodNanos, () -> answerWhenStill(answer, longerThan(periodNanos)));
        }
    }

    private record AwaitStillness() implements SnapshotRequest {}

    private record TakeSnapshot() implements SnapshotRequest {}

    private interface SnapshotRequest extends CombinedRequest<Snapshot> {
        @Override
        default Snapshot combine(Snapshot first, Snapshot second) {
            return first.plus(second);
        }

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
