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

/** What a chare set keeps for its collectives while they are under way, and not a moment longer. */
final class CollectiveState {
    private static final Tag<Object> STEP = Tag.of("step");
    private static final Mailbox CLOSED = new Mailbox();

    static {
        CLOSED.close();
    }

    /** Fires when the chare set fails or is stopped, or a node is lost. */
    final Signal<Boolean> aborted = new Signal<>();

    private final ChareSet set;
    private final Set<ProgressWorker> workers = ConcurrentHashMap.newKeySet(1);

    /** One mailbox for each call, so that no receive of the program, and no other call, can see its messages. */
    private final Map<CallKey, Mailbox> mailboxes = new ConcurrentHashMap<>();

    private volatile boolean isClosed;

    // Guarded by this.
    private final Set<Rendezvous> waitedAt = new LinkedHashSet<>();
    private boolean hasEndedMember;

    private record CallKey(long context, long callNumber) {}

    CollectiveState(ChareSet set) {
        this.set = set;
    }

    Mailbox mailbox(long context, long callNumber) {
        return mailboxes.computeIfAbsent(new CallKey(context, callNumber), key -> new Mailbox());
    }

    void deliver(long context, long callNumber, Exchange.Arrival arrival) {
        ChareRef anyMember = requireNonNull(set.collection).at(0);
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

    /** Has the rendezvous told of every member's end, past and future, until {@link #unwatch}. */
    void watch(Rendezvous rendezvous) {
        synchronized (this) {
            waitedAt.add(rendezvous);
            if (!hasEndedMember) {
                return;
            }
        }
        for (int slot = 0; slot < rendezvous.team.localRank.slots(); slot++) {
            ChareRef member = rendezvous.team.memberIn(slot);
            if (set.chare(member.index()) == null) {
                rendezvous.memberEnded(member);
            }
        }
    }

    synchronized List<Rendezvous> waitedAt() {
        return List.copyOf(waitedAt);
    }

    void workerBegan(ProgressWorker worker) {
        workers.add(worker);
    }

    void workerEnded(ProgressWorker worker) {
        workers.remove(worker);
    }

    List<Strand> busyWorkers() {
        return workers.stream()
                .map(ProgressWorker::strandIfBusy)
                .filter(Objects::nonNull)
                .toList();
    }

    synchronized void unwatch(Rendezvous rendezvous) {
        waitedAt.remove(rendezvous);
    }

    void memberEnded(ChareRef member) {
        List<Rendezvous> calls;
        synchronized (this) {
            hasEndedMember = true;
            calls = List.copyOf(waitedAt);
        }
        calls.forEach(rendezvous -> rendezvous.memberEnded(member));
    }
}
