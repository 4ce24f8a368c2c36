package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.Cohort;
import io.tempo.internal.address.Id;
import io.tempo.spi.Strand;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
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
        node.scheduler.after(PERIOD_NANOS, () -> look(main, previous));
    }

    private void look(Cell main, List<Pulse> previous) {
        if (node.shutdown.hasBegun() || node.failures.isNodeLost()) {
            return;
        }
        if (strandOf(main).parksIfStuck() < 0 || !node.scheduler.isIdle() || isWitnessAlive()) {
            lookLater(main, List.of());
            return;
        }
        node.peers.askAll(node.peers.allNodes(), new TakePulse()).subscribe(pulses -> {
            Pulse whole = pulses.stream().reduce(Pulse::plus).orElseThrow();
            if (whole.isStill && whole.sent == whole.received && pulses.equals(previous)) {
                breakDeadlock(main);
            } else {
                lookLater(main, pulses);
            }
        });
    }

    /** Returns the strand on which a chare waits, if it does. */
    static Strand strandOf(Cell cell) {
        Bystander standIn = cell.hosting == null ? null : cell.hosting.standIn();
        return standIn != null ? standIn.strand() : cell.strand();
    }

    private boolean isWitnessAlive() {
        Strand known = witness;
        return known != null && known.waiting() != null && known.parksIfStuck() < 0;
    }

    private Pulse pulse() {
        long received = node.peers.packetsReceived();
        if (!node.scheduler.isIdle() || isWitnessAlive()) {
            return Pulse.ALIVE;
        }
        witness = null;
        long waiters = 0;
        long parks = 0;
        for (Branch branch : node.directory.branches()) {
            for (Strand strand : strandsOf(branch)) {
                int itsParks = strand.parksIfStuck();
                if (itsParks < 0) {
                    witness = strand;
                    return Pulse.ALIVE;
                }
                waiters++;
                parks += itsParks;
            }
            // A host thread that is closing an inbox is on no strand, and may yet wake somebody.
            if (branch.id.kind().isHosted() && branch.cellInSlot(0) == null) {
                return Pulse.ALIVE;
            }
        }
        return new Pulse(node.scheduler.isIdle(), waiters, parks, node.peers.packetsSent(), received);
    }

    private static Iterable<Strand> strandsOf(Branch branch) {
        List<Strand> strands = new ArrayList<>(branch.slots());
        branch.forEachLive(cell -> strands.add(strandOf(cell)));
        Venue venue = branch.venueIfAny();
        if (venue != null) {
            venue.deputies().stream()
                    .map(Deputy::strandIfBusy)
                    .filter(Objects::nonNull)
                    .forEach(strands::add);
        }
        return strands;
    }

    private record TakePulse() implements Question<Pulse> {
        @Override
        public Signal<Pulse> answerOn(Node node) {
            return Signal.fired(node.sentry.pulse());
        }

        @Override
        public Pulse answerOfLostNode() {
            return Pulse.ALIVE;
        }

        @Override
        public boolean isObservation() {
            return true;
        }
    }

    /** All learn of the stop before any is stopped, or one would see another end and report that as a failure. */
    private void breakDeadlock(Cell main) {
        int[] nodes = node.peers.allNodes();
        Survey.ofJob(node)
                .subscribe(picture -> node.peers.askAll(nodes, new Condemn()).subscribe(done -> {
                    requireNonNull(main.hosting).declareDeadlock(picture.asDeadlock());
                    Arrays.stream(nodes).forEach(peer -> node.peers.tell(peer, new StopCondemned()));
                    strandOf(main).wake();
                    watchOver(main);
                }));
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
