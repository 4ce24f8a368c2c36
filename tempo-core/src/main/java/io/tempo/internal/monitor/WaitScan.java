package io.tempo.internal.monitor;

import io.tempo.internal.actor.Replies;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.ExternalWaiter;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.diagnosis.Need;
import io.tempo.internal.diagnosis.Stall;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.internal.diagnosis.WaitReport;
import io.tempo.internal.messaging.Timers;
import io.tempo.internal.sync.DependentWait;
import io.tempo.internal.sync.Waiter;
import io.tempo.internal.team.CollectiveState;
import io.tempo.internal.team.RemoteWait;
import io.tempo.internal.team.Rendezvous;
import io.tempo.internal.team.Team;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects the long waits of one node for the {@link CycleDetector}. A wait is long if the previous periodic scan saw
 * it too. Each object serves one scan.
 */
final class WaitScan {
    // What each item adds to the pause before the next scan. Each is about a hundred times the time that it takes to
    // scan the item, so that scanning costs about 1% of a core.
    private static final long NANOS_PER_CHARE = 3_000;
    private static final long NANOS_PER_LONG_WAIT = 10_000;
    private static final long NANOS_PER_STALL = 40_000;

    private final int nodeIndex;
    private final Directory directory;
    private final boolean isPeriodic;
    private final List<Stall> stalls = new ArrayList<>();
    private final Set<Rendezvous> calls = new LinkedHashSet<>();
    private final List<Strand> leaders = new ArrayList<>();
    private long pauseNanos;
    private boolean isEveryChareStuck = true;
    private boolean isAnyChareStuck;
    private boolean isAnyWaiterStuck;

    /** Only a periodic scan marks the waiters as seen. */
    WaitScan(int nodeIndex, Directory directory, boolean isPeriodic) {
        this.nodeIndex = nodeIndex;
        this.directory = directory;
        this.isPeriodic = isPeriodic;
    }

    WaitReport report(Collection<ExternalWaiter> hostThreads, Replies replies, Timers timers) {
        directory.forEach(this::add);
        for (ExternalWaiter thread : hostThreads) {
            Need need = longNeedOf(thread, thread.strand().parksIfStuck());
            if (need != null) {
                stalls.add(new Stall(new Subject.HostThread(nodeIndex, thread.serial), need, 0));
            }
        }
        replies.forEachDeferred(deferred -> {
            if (deferred.wasSeen() || isStalled(deferred.actor)) {
                stalls.add(new Stall(deferred.subject, needOf(deferred.wait), 0));
            }
            if (isPeriodic) {
                deferred.markSeen();
            }
        });
        addCalls();
        pauseNanos += NANOS_PER_STALL * stalls.size();
        return new WaitReport(nodeIndex, stalls, timers.sendsFrom(WaitScan::isStalled));
    }

    /** Returns how long to put off the next scan, in proportion to the work that this one took. */
    long pauseNanos() {
        return pauseNanos;
    }

    boolean isEveryChareStuck() {
        return isEveryChareStuck;
    }

    /** Tells whether any chare or thread of the program waits with no timeout. */
    boolean isAnyWaiterStuck() {
        return isAnyWaiterStuck;
    }

    boolean isAnyChareStuck() {
        return isAnyChareStuck;
    }

    private void add(ChareSet set) {
        int stallsBefore = stalls.size();
        set.forEachLive(this::add);
        if (set.collection != null && stalls.size() > stallsBefore) {
            leaders.addAll(set.busyStrands());
            calls.addAll(CollectiveState.of(set).waitedAt());
        }
    }

    private void add(LocalChare chare) {
        pauseNanos += NANOS_PER_CHARE;
        Waiter waiter = chare.currentWaiter();
        int parks = waiter.strand().parksIfStuck();
        isEveryChareStuck &= parks >= 0;
        isAnyChareStuck |= parks >= 0 && chare.driver == null;
        Need need = longNeedOf(waiter, parks);
        if (need == null || isMetNearby(need)) {
            return;
        }
        if (waiter.strand().waiting() instanceof RemoteWait) {
            leaders.add(waiter.strand());
        }
        long stamp = waiter instanceof ExternalWaiter awaiting ? awaiting.serial << Integer.SIZE | parks : parks;
        Subject.OneChare subject = Subject.of(chare.ref);
        Stall last = stalls.isEmpty() ? null : stalls.getLast();
        Stall longer = last == null ? null : last.plus(subject, need, stamp);
        if (longer != null) {
            stalls.set(stalls.size() - 1, longer);
        } else {
            // Many single chares may wait for the same chare. They then share one copy of that need.
            stalls.add(new Stall(subject, last != null && need.equals(last.need()) ? last.need() : need, stamp));
        }
    }

    private @Nullable Need longNeedOf(Waiter waiter, int parks) {
        isAnyWaiterStuck |= parks >= 0;
        boolean isLong = parks >= 0 && waiter.wasSeenWith(parks);
        if (isPeriodic && parks >= 0) {
            waiter.markSeenWith(parks);
        }
        Need need = isLong ? needOf(waiter.strand().waiting()) : null;
        pauseNanos += need == null ? 0 : NANOS_PER_LONG_WAIT;
        return need;
    }

    private @Nullable Need needOf(@Nullable Wait wait) {
        Rendezvous rendezvous = Rendezvous.of(wait);
        if (rendezvous != null) {
            calls.add(rendezvous);
            return Need.of(partOf(rendezvous, nodeIndex));
        }
        return wait instanceof DependentWait dependent ? dependent.need() : null;
    }

    /**
     * Tells whether the wait is for a single chare on this node that is not stalled itself. Such waits are common, and
     * are left out of the report.
     */
    private boolean isMetNearby(Need need) {
        if (need.subjects().size() == 1
                && need.subjects().getFirst() instanceof Subject.OneChare chare
                && !chare.id().kind().isCollection()) {
            ChareSet set = directory.find(chare.id());
            LocalChare awaited = set == null ? null : set.chareInSlot(0);
            return awaited != null && !isStalled(awaited);
        }
        return false;
    }

    private static boolean isStalled(LocalChare chare) {
        Strand strand = chare.currentWaiter().strand();
        Wait wait = strand.waiting();
        return strand.parksIfStuck() >= 0
                && (Rendezvous.of(wait) != null
                        || (wait instanceof DependentWait dependent && dependent.mayHaveNeed()));
    }

    /**
     * Adds the stalls of collective calls. A call first needs the members on this node that have not entered it. After
     * that it needs the node that its leader, the strand that talks to the other nodes, is waiting for.
     */
    private void addCalls() {
        Map<Team, Subject> workersCalls = new HashMap<>();
        for (Strand leader : leaders) {
            int parks = leader.parksIfStuck();
            if (parks >= 0 && leader.waiting() instanceof RemoteWait leading) {
                Rendezvous rendezvous = leading.call();
                Subject part = partOf(rendezvous, nodeIndex);
                calls.remove(rendezvous);
                stalls.add(new Stall(part, Need.of(partOf(rendezvous, leading.awaitedNode())), parks));
                if (isNonBlocking(rendezvous)) {
                    workersCalls.put(rendezvous.team, part);
                }
            }
        }
        for (Rendezvous rendezvous : calls) {
            BitSet absent = rendezvous.absentMembers();
            Subject awaited = !absent.isEmpty()
                    ? new Subject.Members(rendezvous.team.collection, absent)
                    : isNonBlocking(rendezvous) ? workersCalls.get(rendezvous.team) : null;
            stalls.add(new Stall(
                    partOf(rendezvous, nodeIndex),
                    awaited == null || rendezvous.isOver() ? null : Need.of(awaited),
                    0));
        }
    }

    /** Tells whether the call is non-blocking. A team's progress worker leads such calls one after the other. */
    private static boolean isNonBlocking(Rendezvous rendezvous) {
        return rendezvous.call().kind().endsWith("Async");
    }

    private static Subject partOf(Rendezvous rendezvous, int node) {
        return new Subject.Collective(rendezvous.team.collection, rendezvous.number, node);
    }
}
