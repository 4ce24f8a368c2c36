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
    private final Set<Meeting> meetings = new LinkedHashSet<>();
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

    WaitReport report(Collection<Bystander> hostThreads, Replies replies, ScheduledSends timers) {
        directory.forEach(this::add);
        for (Bystander thread : hostThreads) {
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
        addMeetings();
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

    private void add(Branch branch) {
        int stallsBefore = stalls.size();
        branch.forEachLive(this::add);
        Venue venue = branch.venueIfAny();
        if (venue != null && stalls.size() > stallsBefore) {
            leaders.addAll(venue.busyDeputies());
            meetings.addAll(venue.waitedAt());
        }
    }

    private void add(Cell cell) {
        pauseNanos += NANOS_PER_CHARE;
        Waiter waiter = waiterOf(cell);
        int parks = waiter.strand().parksIfStuck();
        isEveryChareStuck &= parks >= 0;
        isAnyChareStuck |= parks >= 0 && cell.hosting == null;
        Need need = longNeedOf(waiter, parks);
        if (need == null || isMetNearby(need)) {
            return;
        }
        if (waiter.strand().waiting() instanceof Reception.InCollective) {
            leaders.add(waiter.strand());
        }
        long stamp = waiter instanceof Bystander standIn ? standIn.serial << Integer.SIZE | parks : parks;
        Subject.OneChare chare = Subject.of(cell.ref);
        Stall last = stalls.isEmpty() ? null : stalls.getLast();
        Stall longer = last == null ? null : last.plus(chare, need, stamp);
        if (longer != null) {
            stalls.set(stalls.size() - 1, longer);
        } else {
            // Many lone chares may wait for the same one, and then they share one copy of that need.
            stalls.add(new Stall(chare, last != null && need.equals(last.need()) ? last.need() : need, stamp));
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
        Meeting meeting = meetingOf(wait);
        if (meeting != null) {
            meetings.add(meeting);
            return Need.of(partOf(meeting, nodeIndex));
        }
        return wait instanceof DependentWait dependent ? dependent.need() : null;
    }

    /** Spares the report the commonest wait of a healthy job: that for one lone chare of this node that is not stalled. */
    private boolean isMetNearby(Need need) {
        if (need.subjects().size() == 1
                && need.subjects().getFirst() instanceof Subject.OneChare chare
                && !chare.id().kind().isCollection()) {
            Branch branch = directory.find(chare.id());
            Cell awaited = branch == null ? null : branch.cellInSlot(0);
            return awaited != null && !isStalled(awaited);
        }
        return false;
    }

    private static boolean isStalled(Cell cell) {
        Strand strand = Sentry.strandOf(cell);
        Wait wait = strand.waiting();
        return strand.parksIfStuck() >= 0
                && (meetingOf(wait) != null || (wait instanceof DependentWait dependent && dependent.mayHaveNeed()));
    }

    static Waiter waiterOf(Cell cell) {
        Bystander standIn = cell.hosting == null ? null : cell.hosting.standIn();
        return standIn != null ? standIn : cell;
    }

    /** Returns the collective call that a wait is part of, if any. */
    static @Nullable Meeting meetingOf(@Nullable Wait wait) {
        Wait reason = wait instanceof Reception.InCollective leading ? leading.call() : wait;
        return reason instanceof Meeting meeting ? meeting : null;
    }

    /** A call needs the members of this node that have not entered it, and then the node that its leader waits for. */
    private void addMeetings() {
        Map<Team, Subject> deputysCalls = new HashMap<>();
        for (Strand leader : leaders) {
            int parks = leader.parksIfStuck();
            if (parks >= 0 && leader.waiting() instanceof Reception.InCollective leading) {
                Meeting meeting = (Meeting) leading.call();
                Subject part = partOf(meeting, nodeIndex);
                meetings.remove(meeting);
                stalls.add(new Stall(part, Need.of(partOf(meeting, leading.awaitedNode())), parks));
                if (isNonBlocking(meeting)) {
                    deputysCalls.put(meeting.team, part);
                }
            }
        }
        for (Meeting meeting : meetings) {
            BitSet absent = absentFrom(meeting);
            Subject awaited = !absent.isEmpty()
                    ? new Subject.Members(meeting.team.collection, absent)
                    : isNonBlocking(meeting) ? deputysCalls.get(meeting.team) : null;
            stalls.add(new Stall(
                    partOf(meeting, nodeIndex), awaited == null || meeting.isOver() ? null : Need.of(awaited), 0));
        }
    }

    /** A team's deputy leads such calls one after the other. */
    private static boolean isNonBlocking(Meeting meeting) {
        return meeting.call().kind().endsWith("Async");
    }

    /** Returns the team's indices of this node's members that have not entered a call. */
    static BitSet absentFrom(Meeting meeting) {
        BitSet absent = new BitSet();
        for (int slot = 0; slot < meeting.team.site.slots(); slot++) {
            absent.set(meeting.team.site.member(slot));
        }
        absent.andNot(meeting.attendance());
        return absent;
    }

    private static Subject partOf(Meeting meeting, int node) {
        return new Subject.Collective(meeting.team.collection, meeting.number, node);
    }
}
