package io.tempo.internal.steal;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.job.TerminationDetector;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Asks the nodes that have offered forks for some, one node at a time. {@link WorkStealing}'s lock guards it. */
final class Thief {
    private static final int NOBODY = -1;

    private final int self;
    private final Membership membership;
    private final Rpc rpc;
    private final TerminationDetector termination;

    /** The nodes whose offers stand, in the order in which they will be asked. */
    private final SequencedSet<Integer> victims = new LinkedHashSet<>();

    /** The stolen forks whose ends this node has yet to report. It needs no lock. */
    private final Map<Fork.Source, Fork> held = new ConcurrentHashMap<>();

    private int asked = NOBODY;

    Thief(StealServices services) {
        this.self = services.node().index();
        this.membership = services.membership();
        this.rpc = services.chares().rpc();
        this.termination = services.chares().termination();
    }

    void onOffer(int victim) {
        if (!membership.isLost(victim)) {
            victims.add(victim);
        }
    }

    boolean canAsk() {
        return asked == NOBODY && !victims.isEmpty() && membership.isUp(self);
    }

    boolean isAsking() {
        return asked != NOBODY;
    }

    void ask() {
        asked = victims.removeFirst();
        rpc.tell(asked, new StealMessage.Steal(self));
    }

    /** Returns the forks of an answer, which count as running on this node from now on. */
    List<Fork> accept(StealMessage.Stolen stolen) {
        if (asked == stolen.victim()) {
            asked = NOBODY;
        }
        if (!stolen.forks().isEmpty()) {
            onOffer(stolen.victim());
            stolen.forks().forEach(fork -> termination.countStart());
            termination.countCreationReceived(stolen.victim());
        }
        List<Fork> forks = stolen.forks().stream()
                .map(fork -> new Fork(fork.body(), fork.lineage(), new Fork.Source(stolen.victim(), fork.serial())))
                .toList();
        forks.forEach(fork -> held.put(requireNonNull(fork.source), fork));
        return forks;
    }

    @Nullable
    Fork find(Fork.Source source) {
        return held.get(source);
    }

    List<Fork> stolenFrom(int victim) {
        return held.values().stream()
                .filter(fork -> requireNonNull(fork.source).victim() == victim)
                .toList();
    }

    /** Says that this node is done with a fork, which need not be a stolen one. */
    void forget(Fork fork) {
        if (fork.source != null) {
            held.remove(fork.source);
        }
    }

    void onLoss(int lost) {
        victims.remove(lost);
        if (asked == lost) {
            asked = NOBODY;
        }
    }
}
