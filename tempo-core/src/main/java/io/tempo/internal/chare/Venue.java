package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.spi.Strand;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What a branch keeps for its collectives while they are under way, and not a moment longer. */
final class Venue {
    private static final Tag<Object> STEP = Tag.of("step");
    private static final Mailbox CLOSED = new Mailbox();

    static {
        CLOSED.close();
    }

    /** Fires when the branch fails or is stopped, or a node is lost. */
    final Signal<Boolean> upset = new Signal<>();

    private final Branch branch;
    private final Set<Deputy> deputies = ConcurrentHashMap.newKeySet(1);

    /** One mailbox for each call, so that no receive of the program, and no other call, can see its messages. */
    private final Map<CallKey, Mailbox> mailboxes = new ConcurrentHashMap<>();

    private volatile boolean isClosed;

    // Guarded by this.
    private final Set<Meeting> waitedAt = new LinkedHashSet<>();
    private boolean hasEndedMember;

    private record CallKey(long context, long callNumber) {}

    Venue(Branch branch) {
        this.branch = branch;
    }

    Mailbox mailbox(long context, long callNumber) {
        return mailboxes.computeIfAbsent(new CallKey(context, callNumber), key -> new Mailbox());
    }

    void deliver(long context, long callNumber, Exchange.Arrival arrival) {
        ChareRef anyMember = requireNonNull(branch.collection).at(0);
        mailbox(context, callNumber).deliver(new Envelope(context, anyMember, STEP, arrival));
        // Closing sets its mark and then clears, so one of us drops this message.
        if (isClosed) {
            discardMailbox(context, callNumber);
        }
    }

    /** Drops what has come, and what will still come, for a call that was broken off. */
    void closeMailbox(long context, long callNumber) {
        mailboxes.put(new CallKey(context, callNumber), CLOSED);
        if (isClosed) {
            discardMailbox(context, callNumber);
        }
    }

    /** Drops the messages of all calls, present and future, once none of them can be completed. */
    void close() {
        isClosed = true;
        mailboxes.clear();
    }

    /** For a completed call, to which no more steps can come. */
    void discardMailbox(long context, long callNumber) {
        mailboxes.remove(new CallKey(context, callNumber));
    }

    /** Has the meeting told of every member's end, past and future, until {@link #unwatch}. */
    void watch(Meeting meeting) {
        synchronized (this) {
            waitedAt.add(meeting);
            if (!hasEndedMember) {
                return;
            }
        }
        for (int slot = 0; slot < meeting.team.site.slots(); slot++) {
            ChareRef member = meeting.team.memberIn(slot);
            if (branch.cell(member.index()) == null) {
                meeting.memberEnded(member);
            }
        }
    }

    synchronized List<Meeting> waitedAt() {
        return List.copyOf(waitedAt);
    }

    void deputyBegan(Deputy deputy) {
        deputies.add(deputy);
    }

    void deputyEnded(Deputy deputy) {
        deputies.remove(deputy);
    }

    List<Strand> busyDeputies() {
        return deputies.stream()
                .map(Deputy::strandIfBusy)
                .filter(Objects::nonNull)
                .toList();
    }

    synchronized void unwatch(Meeting meeting) {
        waitedAt.remove(meeting);
    }

    void memberEnded(ChareRef member) {
        List<Meeting> meetings;
        synchronized (this) {
            hasEndedMember = true;
            meetings = List.copyOf(waitedAt);
        }
        meetings.forEach(meeting -> meeting.memberEnded(member));
    }
}
