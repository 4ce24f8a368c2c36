package io.tempo.internal.steal;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Rpc;
import java.util.ArrayList;
import java.util.Arrays;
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
            int[] up = membership.up();
            untold.addAll(Arrays.binarySearch(up, self) < 0 ? List.of() : Neighbours.of(self, up));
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
        services.chares().totals().countCode(bytes, 1);
        rpc.tell(thief, new StealMessage.Stolen(self, given));
        given.forEach(fork -> services.owned().countWaiting(fork.lineage(), -1));
    }

    /**
     * Empties the queue of a leaving node, except for the bodies that cannot be copied. A stolen fork goes back to its victim, so
     * that its report need not pass through this node. Any other is pushed to a node that is up, as if that had stolen it.
     */
    void handOverAll() {
        int[] up = membership.up();
        for (Fork fork : queue.select(any -> true)) {
            Bodies.Encoded body = bodies.forThief(fork.body());
            if (body == null) {
                continue;
            }
            Fork.Source source = fork.source;
            boolean goesBack = source != null && membership.isUp(source.victim());
            int taker = goesBack ? requireNonNull(source).victim() : up[(int) (fork.serial % up.length)];
            queue.remove(fork);
            services.chares().termination().countCreationSent(taker);
            services.chares().totals().countCode(body.bytes(), 1);
            if (goesBack) {
                rpc.tell(
                        taker,
                        new StealMessage.Returned(
                                self,
                                List.of(new StealMessage.StolenFork(
                                        requireNonNull(source).serial(), fork.lineage, body))));
                services.chares().termination().countEnd();
            } else {
                fork.markStolenBy(taker);
                stolen.put(fork.serial, fork);
                rpc.tell(
                        taker,
                        new StealMessage.Stolen(
                                self, List.of(new StealMessage.StolenFork(fork.serial, fork.lineage, body))));
            }
            services.owned().countWaiting(fork.lineage, -1);
        }
    }

    /**
     * Returns the forks that a thief has given back, for the queue. That includes those which this node has forgotten while it
     * tried to leave. Nobody awaits them, but they must still run.
     */
    List<Fork> onReturned(StealMessage.Returned returned) {
        List<Fork> forks = new ArrayList<>();
        for (StealMessage.StolenFork given : returned.forks()) {
            Fork fork = stolen.remove(given.serial());
            if (fork != null) {
                fork.markReturned(given.body());
                forks.add(fork);
            } else if (!isJobOver()) {
                services.chares().termination().countStart();
                forks.add(new Fork(given.body(), given.lineage(), null));
            }
        }
        services.chares().termination().countCreationReceived(returned.thief());
        return forks;
    }

    /** Returns the stolen fork that a report is about, or null if its end is known already. */
    @Nullable
    Fork onReport(Reports.Report report) {
        return report.end() == null ? stolen.get(report.serial()) : stolen.remove(report.serial());
    }

    List<Fork> select(Predicate<Fork> isChosen) {
        return stolen.values().stream().filter(isChosen).toList();
    }

    /** Forgets some stolen forks, of which no report will come, and returns them. */
    List<Fork> giveUp(Predicate<Fork> isGone) {
        List<Fork> gone = select(isGone);
        gone.forEach(fork -> stolen.remove(fork.serial));
        return gone;
    }

    /** A change of the nodes changes their numbers, and so the neighbours. */
    void onMembershipChanged() {
        untold.clear();
        knowsNeighbours = false;
    }
}
