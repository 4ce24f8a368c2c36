package io.tempo.internal.chare;

import io.tempo.internal.diagnosis.Need;
import io.tempo.internal.diagnosis.Stall;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.internal.diagnosis.WaitReport;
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

/** One look at the waits of a node. A wait is long if the periodic look before this one saw it too. */
final class WaitScan {
    // About a hundred times what each takes to look at, so that looking costs about 1% of a core.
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

    /** Only a periodic look leaves its mark on the waiters. */
    WaitScan(int nodeIndex, Directory directory, boolean isPeriodic) {
        this.nodeIndex = nodeIndex;
        this.directory = directory;
        this.isPeriodic = isPeriodic;
    }

    WaitReport report(Collection<ExternalWaiter> hostThreads, Replies replies, ScheduledSends timers) {
        directory.forEach(this::add);
        for (ExternalWaiter thread : hostThreads) {
            Need need = longNeedOf(thread, thread.strand().parksIfStuck());
            if (need != null) {
                stalls.add(new Stall(new Subject.HostThread(nodeIndex, thread.serial), need, 0));
            }
        }
        replies.forEachDeferred(deferred -> {
            if (deferred.isOld || isStalled(deferred.actor)) {
                stalls.add(new Stall(deferred.subject, needOf(deferred.wait), 0));
            }
            deferred.isOld |= isPeriodic;
        });
        addCalls();
        pauseNanos += NANOS_PER_STALL * stalls.size();
        return new WaitReport(nodeIndex, stalls, timers.from(WaitScan::isStalled));
    }

    /** Returns how much the next look should be put off for the work that this one took. */
    long pauseNanos() {
        return pauseNanos;
    }

    boolean isEveryChareStuck() {
        return isEveryChareStuck;
    }

    boolean isAnyChareStuck() {
        return isAnyChareStuck;
    }

    private void add(ChareSet set) {
        int stallsBefore = stalls.size();
        set.forEachLive(this::add);
        CollectiveState collectives = set.collectivesIfAny();
        if (collectives != null && stalls.size() > stallsBefore) {
            leaders.addAll(collectives.busyWorkers());
            calls.addAll(collectives.waitedAt());
        }
    }

    private void add(LocalChare chare) {
        pauseNanos += NANOS_PER_CHARE;
        Waiter waiter = waiterOf(chare);
        int parks = waiter.strand().parksIfStuck();
        isEveryChareStuck &= parks >= 0;
        isAnyChareStuck |= parks >= 0 && chare.driver == null;
        Need need = longNeedOf(waiter, parks);
        if (need == null || isMetNearby(need)) {
            return;
        }
        if (waiter.strand().waiting() instanceof PendingReceive.InCollective) {
            leaders.add(waiter.strand());
        }
        long stamp = waiter instanceof ExternalWaiter standIn ? standIn.serial << Integer.SIZE | parks : parks;
        Subject.OneChare subject = Subject.of(chare.ref);
        Stall last = stalls.isEmpty() ? null : stalls.getLast();
        Stall longer = last == null ? null : last.plus(subject, need, stamp);
        if (longer != null) {
            stalls.set(stalls.size() - 1, longer);
        } else {
            // Many lone chares may wait for the same one, and then they share one copy of that need.
            stalls.add(new Stall(subject, last != null && need.equals(last.need()) ? last.need() : need, stamp));
        }
    }

    private @Nullable Need longNeedOf(Waiter waiter, int parks) {
        boolean isLong = parks >= 0 && waiter.parksAtLastLook == (short) parks;
        if (isPeriodic && parks >= 0) {
            waiter.parksAtLastLook = (short) parks;
        }
        Need need = isLong ? needOf(waiter.strand().waiting()) : null;
        pauseNanos += need == null ? 0 : NANOS_PER_LONG_WAIT;
        return need;
    }

    private @Nullable Need needOf(@Nullable Wait wait) {
        Rendezvous rendezvous = rendezvousOf(wait);
        if (rendezvous != null) {
            calls.add(rendezvous);
            return Need.of(partOf(rendezvous, nodeIndex));
        }
        return wait instanceof DependentWait dependent ? dependent.need() : null;
    }

    /** Spares the report the commonest wait of a healthy job: that for one lone chare of this node that is not stalled. */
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
        Strand strand = DeadlockDetector.strandOf(chare);
        Wait wait = strand.waiting();
        return strand.parksIfStuck() >= 0
                && (rendezvousOf(wait) != null || (wait instanceof DependentWait dependent && dependent.mayHaveNeed()));
    }

    static Waiter waiterOf(LocalChare chare) {
        ExternalWaiter standIn = chare.driver == null ? null : chare.driver.standIn();
        return standIn != null ? standIn : chare;
    }

    /** Returns the collective call that a wait is part of, if any. */
    static @Nullable Rendezvous rendezvousOf(@Nullable Wait wait) {
        Wait reason = wait instanceof PendingReceive.InCollective leading ? leading.call() : wait;
        return reason instanceof Rendezvous rendezvous ? rendezvous : null;
    }

    /** A call needs the members of this node that have not entered it, and then the node that its leader waits for. */
    private void addCalls() {
        Map<Team, Subject> workersCalls = new HashMap<>();
        for (Strand leader : leaders) {
            int parks = leader.parksIfStuck();
            if (parks >= 0 && leader.waiting() instanceof PendingReceive.InCollective leading) {
                Rendezvous rendezvous = (Rendezvous) leading.call();
                Subject part = partOf(rendezvous, nodeIndex);
                calls.remove(rendezvous);
                stalls.add(new Stall(part, Need.of(partOf(rendezvous, leading.awaitedNode())), parks));
                if (isNonBlocking(rendezvous)) {
                    workersCalls.put(rendezvous.team, part);
                }
            }
        }
        for (Rendezvous rendezvous : calls) {
            BitSet absent = absentFrom(rendezvous);
            Subject awaited = !absent.isEmpty()
                    ? new Subject.Members(rendezvous.team.collection, absent)
                    : isNonBlocking(rendezvous) ? workersCalls.get(rendezvous.team) : null;
            stalls.add(new Stall(
                    partOf(rendezvous, nodeIndex),
                    awaited == null || rendezvous.isOver() ? null : Need.of(awaited),
                    0));
        }
    }

    /** A team's progress worker leads such calls one after the other. */
    private static boolean isNonBlocking(Rendezvous rendezvous) {
        return rendezvous.call().kind().endsWith("Async");
    }

    /** Returns the team's indices of this node's members that have not entered a call. */
    static BitSet absentFrom(Rendezvous rendezvous) {
        BitSet absent = new BitSet();
        for (int slot = 0; slot < rendezvous.team.localRank.slots(); slot++) {
            absent.set(rendezvous.team.localRank.member(slot));
        }
        absent.andNot(rendezvous.attendance());
        return absent;
    }

    private static Subject partOf(Rendezvous rendezvous, int node) {
        return new Subject.Collective(rendezvous.team.collection, rendezvous.number, node);
    }
}
