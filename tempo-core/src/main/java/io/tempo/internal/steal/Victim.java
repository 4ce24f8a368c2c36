package io.tempo.internal.steal;

import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Offers this node's forks to its neighbours, hands them over, and remembers who has which until they have ended.
 * {@link WorkStealing}'s lock guards it.
 */
final class Victim {
    private static final int MOST_FORKS_IN_A_STEAL = 256;
    private static final int MOST_BYTES_IN_A_STEAL = 1 << 20;

    private final int self;
    private final StealServices services;
    private final Membership membership;
    private final Rpc rpc;
    private final ForkQueue queue;
    private final Bodies bodies;

    /** The nodes that should be told of the next surplus, since no offer to them stands. */
    private final Set<Integer> untold = new LinkedHashSet<>();

    /** By serial. */
    private final Map<Long, Fork> stolen = new LinkedHashMap<>();

    private boolean knowsNeighbours;

    Victim(StealServices services, ForkQueue queue, Bodies bodies) {
        this.self = services.node().index();
        this.services = services;
        this.membership = services.membership();
        this.rpc = services.chares().rpc();
        this.queue = queue;
        this.bodies = bodies;
    }

    boolean canOffer() {
        if (!knowsNeighbours) {
            knowsNeighbours = true;
            untold.addAll(Neighbours.of(self, membership.live()));
        }
        return !untold.isEmpty() && !isJobOver();
    }

    void offer() {
        List<Integer> thieves = List.copyOf(untold);
        untold.clear();
        thieves.forEach(thief -> rpc.tell(thief, new StealMessage.Offer(self)));
    }

    private boolean isJobOver() {
        return services.chares().job().aborted.hasFired();
    }

    /**
     * Gives a thief every other fork. If it took the shallow half, it would get nearly all the work of a recursion, and
     * this node would soon steal it back.
     */
    void onSteal(int thief) {
        if (membership.isLost(thief)) {
            return;
        }
        List<StealMessage.StolenFork> given = new ArrayList<>();
        long bytes = 0;
        boolean keepsNext = false;
        for (Fork fork : queue.last(isJobOver() ? 0 : 2 * MOST_FORKS_IN_A_STEAL)) {
            Bodies.Encoded body = keepsNext || bytes >= MOST_BYTES_IN_A_STEAL ? null : bodies.forThief(fork.body());
            keepsNext = body != null;
            if (body != null) {
                queue.remove(fork);
                fork.markStolenBy(thief);
                stolen.put(fork.serial, fork);
                given.add(new StealMessage.StolenFork(fork.serial, fork.lineage, body));
                bytes += body.bytes();
            }
        }
        if (given.isEmpty()) {
            untold.add(thief);
        } else {
            // Like a creation, a steal can make an idle node busy again, and awaitAll must know.
            services.chares().termination().countCreationsSent(new int[] {thief});
        }
        rpc.tell(thief, new StealMessage.Stolen(self, given));
        given.forEach(fork -> services.owned().countWaiting(fork.lineage(), -1));
    }

    /** Returns the stolen fork that a report is about, or null if its end is known already. */
    @Nullable
    Fork onReport(Reports.Report report) {
        return report.end() == null ? stolen.get(report.serial()) : stolen.remove(report.serial());
    }

    /** Forgets some stolen forks, of which no report will come, and returns them. */
    List<Fork> giveUp(Predicate<Fork> isGone) {
        List<Fork> gone = stolen.values().stream().filter(isGone).toList();
        gone.forEach(fork -> stolen.remove(fork.serial));
        return gone;
    }

    /** A loss changes the numbers of the live nodes, and so the neighbours. */
    void onMembershipChanged() {
        untold.clear();
        knowsNeighbours = false;
    }
}
