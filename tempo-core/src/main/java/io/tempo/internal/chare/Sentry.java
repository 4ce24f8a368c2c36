package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.DeadlockException;
import io.tempo.internal.address.Cohort;
import io.tempo.internal.address.Id;
import io.tempo.internal.diagnosis.Picture;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a deadlock: every live chare waits with no timeout, and nothing is in flight. Node 0 leads. */
final class Sentry {
    /*
     * It adds nothing to a send or a wait but two counters. Now and then, and only while all of node 0 waits, it takes
     * the pulse of every node. If two pulses in a row are equal, no strand ran and no packet left or came between them.
     * If they also count as many packets received as sent, there was a moment at which nothing could ever move again.
     */

    private static final long PERIOD_NANOS = 200_000_000;

    private final Node node;

    /** The strand that last proved this node alive. It likely does so again, which saves a walk over a million. */
    private volatile @Nullable Strand witness;

    private record Pulse(boolean isStill, long waiters, long parks, long sent, long received) {
        static final Pulse ALIVE = new Pulse(false, 0, 0, 0, 0);

        Pulse plus(Pulse other) {
            return new Pulse(
                    isStill && other.isStill,
                    waiters + other.waiters,
                    parks + other.parks,
                    sent + other.sent,
                    received + other.received);
        }
    }

    Sentry(Node node) {
        this.node = node;
    }

    void watchOver(Cell main) {
        lookLater(main, List.of());
    }

    private void lookLater(Cell main, List<Pulse> previous) {
        node.scheduler.whenIdle(PERIOD_NANOS, () -> look(main, previous));
    }

    private void look(Cell main, List<Pulse> previous) {
        if (node.shutdown.hasBegun() || node.failures.isNodeLost()) {
            return;
        }
        if (strandOf(main).parksIfStuck() < 0 || isPlainlyAlive(true)) {
            lookLater(main, List.of());
            return;
        }
        node.peers.askAll(node.peers.allNodes(), new AwaitStillness()).subscribe(pulses -> {
            if (proveStillness(previous, pulses)) {
                breakDeadlock(main);
            } else {
                lookLater(main, pulses);
            }
        });
    }

    private static boolean proveStillness(List<Pulse> previous, List<Pulse> pulses) {
        Pulse whole = pulses.stream().reduce(Pulse::plus).orElseThrow();
        return whole.isStill && whole.sent == whole.received && pulses.equals(previous);
    }

    /** Blocks until the same holds of the job apart from its hosted chares and its periodic timers. */
    void awaitQuiescence(Cell main) {
        Wait wait = Wait.in("awaitQuiescence", () -> "for the job to fall quiet");
        List<Pulse> previous = List.of();
        for (long pause = PERIOD_NANOS / 1024; ; pause = Math.min(2 * pause, PERIOD_NANOS / 8)) {
            List<Pulse> pulses = requireNonNull(main.await(
                    node.peers.askAll(node.peers.allNodes(), new TakePulse()), wait, Scheduler.NO_DEADLINE - 1));
            if (proveStillness(previous, pulses)) {
                return;
            }
            previous = pulses;
            main.pause(wait, node.scheduler.nowNanos() + pause);
        }
    }

    /** Returns the strand on which a chare waits, if it does. */
    static Strand strandOf(Cell cell) {
        return WaitScan.waiterOf(cell).strand();
    }

    private boolean isPlainlyAlive(boolean countsAll) {
        Strand known = witness;
        boolean isStarved = countsAll && node.pinning.holdsEveryCarrier();
        return (node.scheduler.runnable() > 0 && !isStarved)
                || node.timers.once.get() > 0
                || (countsAll && node.timers.periodic.get() > 0)
                || (countsAll && node.directory.hosted().stream().anyMatch(branch -> !isStuck(branch.cellInSlot(0))))
                || (!isStarved && known != null && known.waiting() != null && known.parksIfStuck() < 0);
    }

    private Pulse pulse(boolean countsAll) {
        long received = node.peers.packetsReceived();
        if (isPlainlyAlive(countsAll)) {
            return Pulse.ALIVE;
        }
        witness = null;
        // While pinned chares hold every carrier, the others cannot run, whether they are ready or not.
        boolean isStarved = countsAll && node.pinning.holdsEveryCarrier();
        long waiters = 0;
        long parks = 0;

        for (Branch branch : node.directory.branches()) {
            if (!countsAll && branch.id.kind().isHosted()) {
                continue;
            }
            for (Strand strand : strandsOf(branch, !isStarved)) {
                int itsParks = strand.parksIfStuck();
                if (itsParks < 0) {
                    witness = branch.id.kind().isHosted() ? null : strand;
                    return Pulse.ALIVE;
                }
                waiters++;
                parks += itsParks;
            }
        }
        return new Pulse(!isPlainlyAlive(countsAll), waiters, parks, node.peers.packetsSent(), received);
    }

    /** A host thread that is closing its inbox has no cell any more, and may yet wake somebody. */
    private static boolean isStuck(@Nullable Cell hosted) {
        return hosted != null && strandOf(hosted).parksIfStuck() >= 0;
    }

    static Iterable<Strand> strandsOf(Branch branch, boolean withChares) {
        List<Strand> strands = new ArrayList<>(branch.slots());
        if (withChares) {
            branch.forEachLive(cell -> strands.add(strandOf(cell)));
        }
        Venue venue = branch.venueIfAny();
        if (venue != null) {
            strands.addAll(venue.busyDeputies());
        }
        return strands;
    }

    /** A worker answers only once it looks still, so a job that is alive there has no traffic for this. */
    private void answerWhenStill(Signal<Pulse> answer) {
        Pulse pulse = pulse(true);
        if (pulse.isStill || node.index == 0 || node.shutdown.hasBegun()) {
            answer.fire(pulse);
        } else {
            node.scheduler.whenIdle(PERIOD_NANOS, () -> answerWhenStill(answer));
        }
    }

    private record AwaitStillness() implements PulseQuestion {
        @Override
        public Signal<Pulse> answerOn(Node node) {
            Signal<Pulse> answer = new Signal<>();
            node.sentry.answerWhenStill(answer);
            return answer;
        }
    }

    private record TakePulse() implements PulseQuestion {
        @Override
        public Signal<Pulse> answerOn(Node node) {
            return Signal.fired(node.sentry.pulse(false));
        }
    }

    private interface PulseQuestion extends Question<Pulse> {

        @Override
        default Pulse answerOfLostNode() {
            return Pulse.ALIVE;
        }

        @Override
        default boolean isObservation() {
            return true;
        }
    }

    /** All learn of the stop before any is stopped, or one would see another end and report that as a failure. */
    private void breakDeadlock(Cell main) {
        int[] nodes = node.peers.allNodes();
        Survey.ofJob(node)
                .subscribe(picture -> node.peers.askAll(nodes, new Condemn()).subscribe(done -> {
                    requireNonNull(main.hosting).declareDeadlock(explain(picture));
                    Arrays.stream(nodes).forEach(peer -> node.peers.tell(peer, new StopCondemned()));
                    strandOf(main).wake();
                    watchOver(main);
                }));
    }

    /** A failure that nobody has been told of is the likeliest reason why the others wait. */
    private DeadlockException explain(Picture picture) {
        Failure failure = node.failures.firstUntold();
        if (failure == null) {
            return new DeadlockException(picture.asDeadlock());
        }
        DeadlockException deadlock = new DeadlockException(picture.asDeadlock()
                .replaceFirst(
                        "\n", java.util.regex.Matcher.quoteReplacement("\n  Before that, " + failure.summary + "\n")));
        deadlock.initCause(failure.toException(node));
        return deadlock;
    }

    private record Condemn() implements Question<Boolean> {
        @Override
        public Signal<Boolean> answerOn(Node node) {
            node.directory.forEach(branch -> {
                if (branch.id.kind() != Id.Kind.MAIN) {
                    branch.prepareToStop(new Cohort(branch.id, null));
                }
            });
            return Signal.fired(true);
        }

        @Override
        public Boolean answerOfLostNode() {
            return true;
        }
    }

    private record StopCondemned() implements Notice {
        @Override
        public void applyOn(Node node) {
            node.directory.branches().stream()
                    .filter(Branch::isAboutToStop)
                    .toList()
                    .forEach(Branch::stop);
        }
    }
}
