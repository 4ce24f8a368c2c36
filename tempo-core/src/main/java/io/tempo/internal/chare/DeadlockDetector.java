package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.DeadlockException;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.diagnosis.StatusReport;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a deadlock: every live chare waits with no timeout, and nothing is in flight. Node 0 leads. */
final class DeadlockDetector {
    /*
     * It adds nothing to a send or a wait but two counters. Now and then, and only while all of node 0 waits, it takes
     * the snapshot of every node. If two snapshots in a row are equal, no strand ran and no packet left or came between them.
     * If they also count as many packets received as sent, there was a moment at which nothing could ever move again.
     */

    private static final long PERIOD_NANOS = 200_000_000;

    private final Node node;

    /** The strand that last proved this node alive. It likely does so again, which saves a walk over a million. */
    private volatile @Nullable Strand witness;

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

    DeadlockDetector(Node node) {
        this.node = node;
    }

    void watchOver(LocalChare main) {
        lookLater(main, List.of());
    }

    private void lookLater(LocalChare main, List<Snapshot> previous) {
        node.scheduler.whenIdle(PERIOD_NANOS, () -> look(main, previous));
    }

    private void look(LocalChare main, List<Snapshot> previous) {
        if (node.shutdown.hasBegun() || node.failures.isNodeLost()) {
            return;
        }
        if (strandOf(main).parksIfStuck() < 0 || isPlainlyAlive(true)) {
            lookLater(main, List.of());
            return;
        }
        node.peers.askAll(node.peers.allNodes(), new AwaitStillness()).subscribe(snapshots -> {
            if (proveStillness(previous, snapshots)) {
                breakDeadlock(main);
            } else {
                lookLater(main, snapshots);
            }
        });
    }

    private static boolean proveStillness(List<Snapshot> previous, List<Snapshot> snapshots) {
        Snapshot whole = snapshots.stream().reduce(Snapshot::plus).orElseThrow();
        return whole.isStill && whole.sent == whole.received && snapshots.equals(previous);
    }

    /** Blocks until the same holds of the job apart from its hosted chares and its periodic timers. */
    void awaitQuiescence(LocalChare main) {
        Wait wait = Wait.in("awaitQuiescence", () -> "for the job to fall quiet");
        List<Snapshot> previous = List.of();
        for (long pause = PERIOD_NANOS / 1024; ; pause = Math.min(2 * pause, PERIOD_NANOS / 8)) {
            List<Snapshot> snapshots = requireNonNull(main.await(
                    node.peers.askAll(node.peers.allNodes(), new TakePulse()), wait, Scheduler.NO_DEADLINE - 1));
            if (proveStillness(previous, snapshots)) {
                return;
            }
            previous = snapshots;
            main.pause(wait, node.scheduler.nowNanos() + pause);
        }
    }

    /** Returns the strand on which a chare waits, if it does. */
    static Strand strandOf(LocalChare chare) {
        return WaitScan.waiterOf(chare).strand();
    }

    private boolean isPlainlyAlive(boolean countsAll) {
        Strand known = witness;
        boolean isStarved = countsAll && node.pinning.holdsEveryCarrier();
        return (node.scheduler.runnable() > 0 && !isStarved)
                || node.timers.once.get() > 0
                || (countsAll && node.timers.periodic.get() > 0)
                || (countsAll && node.directory.hosted().stream().anyMatch(set -> !isStuck(set.chareInSlot(0))))
                || (!isStarved && known != null && known.waiting() != null && known.parksIfStuck() < 0);
    }

    private Snapshot snapshot(boolean countsAll) {
        long received = node.peers.packetsReceived();
        if (isPlainlyAlive(countsAll)) {
            return Snapshot.ALIVE;
        }
        witness = null;
        // While pinned chares hold every carrier, the others cannot run, whether they are ready or not.
        boolean isStarved = countsAll && node.pinning.holdsEveryCarrier();
        long waiters = 0;
        long parks = 0;

        for (ChareSet set : node.directory.sets()) {
            if (!countsAll && set.id.kind().isHosted()) {
                continue;
            }
            for (Strand strand : strandsOf(set, !isStarved)) {
                int itsParks = strand.parksIfStuck();
                if (itsParks < 0) {
                    witness = set.id.kind().isHosted() ? null : strand;
                    return Snapshot.ALIVE;
                }
                waiters++;
                parks += itsParks;
            }
        }
        return new Snapshot(!isPlainlyAlive(countsAll), waiters, parks, node.peers.packetsSent(), received);
    }

    /** A host thread that is closing its inbox has no chare any more, and may yet wake somebody. */
    private static boolean isStuck(@Nullable LocalChare hosted) {
        return hosted != null && strandOf(hosted).parksIfStuck() >= 0;
    }

    static Iterable<Strand> strandsOf(ChareSet set, boolean withChares) {
        List<Strand> strands = new ArrayList<>(set.slots());
        if (withChares) {
            set.forEachLive(chare -> strands.add(strandOf(chare)));
        }
        CollectiveState collectives = set.collectivesIfAny();
        if (collectives != null) {
            strands.addAll(collectives.busyWorkers());
        }
        return strands;
    }

    /** A worker answers only once it looks still, so a job that is alive there has no traffic for this. */
    private void answerWhenStill(Signal<Snapshot> answer) {
        Snapshot snapshot = snapshot(true);
        if (snapshot.isStill || node.index == 0 || node.shutdown.hasBegun()) {
            answer.fire(snapshot);
        } else {
            node.scheduler.whenIdle(PERIOD_NANOS, () -> answerWhenStill(answer));
        }
    }

    private record AwaitStillness() implements PulseQuestion {
        @Override
        public Signal<Snapshot> answerOn(Node node) {
            Signal<Snapshot> answer = new Signal<>();
            node.sentry.answerWhenStill(answer);
            return answer;
        }
    }

    private record TakePulse() implements PulseQuestion {
        @Override
        public Signal<Snapshot> answerOn(Node node) {
            return Signal.fired(node.sentry.snapshot(false));
        }
    }

    private interface PulseQuestion extends Request<Snapshot> {

        @Override
        default Snapshot answerOfLostNode() {
            return Snapshot.ALIVE;
        }

        @Override
        default boolean isObservation() {
            return true;
        }
    }

    /** All learn of the stop before any is stopped, or one would see another end and report that as a failure. */
    private void breakDeadlock(LocalChare main) {
        int[] nodes = node.peers.allNodes();
        StatusCollector.ofJob(node)
                .subscribe(statusReport -> node.peers
                        .askAll(nodes, new Condemn())
                        .subscribe(done -> {
                            requireNonNull(main.driver).declareDeadlock(explain(statusReport));
                            Arrays.stream(nodes).forEach(peer -> node.peers.tell(peer, new StopCondemned()));
                            strandOf(main).wake();
                            watchOver(main);
                        }));
    }

    /** A failure that nobody has been told of is the likeliest reason why the others wait. */
    private DeadlockException explain(StatusReport statusReport) {
        Failure failure = node.failures.firstUntold();
        if (failure == null) {
            return new DeadlockException(statusReport.asDeadlock());
        }
        DeadlockException deadlock = new DeadlockException(statusReport
                .asDeadlock()
                .replaceFirst(
                        "\n", java.util.regex.Matcher.quoteReplacement("\n  Before that, " + failure.summary + "\n")));
        deadlock.initCause(failure.toException(node));
        return deadlock;
    }

    private record Condemn() implements Request<Boolean> {
        @Override
        public Signal<Boolean> answerOn(Node node) {
            node.directory.forEach(set -> {
                if (set.id.kind() != Id.Kind.MAIN) {
                    set.prepareToStop(new LocalMembers(set.id, null));
                }
            });
            return Signal.fired(true);
        }

        @Override
        public Boolean answerOfLostNode() {
            return true;
        }
    }

    private record StopCondemned() implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            node.directory.sets().stream()
                    .filter(ChareSet::isAboutToStop)
                    .toList()
                    .forEach(ChareSet::stop);
        }
    }
}
