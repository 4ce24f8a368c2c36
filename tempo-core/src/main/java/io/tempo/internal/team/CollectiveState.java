package io.tempo.internal.team;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.bulk.PostedReceive;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.MemberListener;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Mailbox;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Strand;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Tracks the collective calls that are under way among the members of one {@link ChareSet}, in all of its splits. */
public final class CollectiveState implements MemberListener {
    private static final Tag<Object> STEP = Tag.of("step");
    private static final Mailbox CLOSED = new Mailbox();

    static {
        CLOSED.close();
    }

    /** Fires when the chare set fails or is stopped, or a node is lost. */
    final Signal<Boolean> aborted = new Signal<>();

    final TeamServices services;
    private final ChareSet set;
    private final Set<ProgressWorker> workers = ConcurrentHashMap.newKeySet(1);

    /** One mailbox for each call, so that no receive of the program, and no other call, can see its messages. */
    private final Map<CallKey, Mailbox> mailboxes = new ConcurrentHashMap<>();

    /** The arrays that leaders have posted for steps that they will receive. */
    final Map<StepKey, PostedReceive> posted = new ConcurrentHashMap<>();

    private volatile boolean isClosed;

    // Guarded by this.
    private final Set<Rendezvous> waitedAt = new LinkedHashSet<>();
    private boolean hasEndedMember;

    // The keys have their own equals and hashCode, since those of a record are slow until they are compiled.
    private record CallKey(long context, long callNumber) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof CallKey key && callNumber == key.callNumber && context == key.context;
        }

        @Override
        public int hashCode() {
            return 31 * Long.hashCode(context) + (int) callNumber;
        }
    }

    /** Names the one message that a rank sends to this node in a step of a call. */
    record StepKey(long context, long callNumber, int rank, int step) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof StepKey key
                    && step == key.step
                    && rank == key.rank
                    && callNumber == key.callNumber
                    && context == key.context;
        }

        @Override
        public int hashCode() {
            return ((31 * Long.hashCode(context) + (int) callNumber) * 8191 + rank) * 8191 + step;
        }
    }

    public CollectiveState(ChareSet set, TeamServices services) {
        this.set = set;
        this.services = services;
    }

    /** Returns the state of a set that holds members of a collection. */
    public static CollectiveState of(ChareSet set) {
        return (CollectiveState) requireNonNull(set.listener());
    }

    Mailbox mailbox(long context, long callNumber) {
        return mailboxes.computeIfAbsent(new CallKey(context, callNumber), key -> new Mailbox());
    }

    void deliver(long context, long callNumber, CollectiveMessage message) {
        ChareRef anyMember = requireNonNull(set.collection).at(0);
        mailbox(context, callNumber).deliver(new Envelope(context, anyMember, STEP, message));
        // onAborted sets the flag and then clears the mailboxes. So either it drops this message, or this check does.
        if (isClosed) {
            discardMailbox(context, callNumber);
        }
    }

    void offer(StepKey step, IncomingArray array) {
        PostedReceive receive = posted.get(step);
        if (receive != null) {
            array.claim(receive, null);
        }
    }

    /** Drops the messages of an aborted call, both those that have arrived and those that still will. */
    void closeMailbox(long context, long callNumber) {
        mailboxes.put(new CallKey(context, callNumber), CLOSED);
        if (isClosed) {
            discardMailbox(context, callNumber);
        }
    }

    /** No call can be completed any more, so this drops the messages of all calls, present and future. */
    @Override
    public void onAborted() {
        isClosed = true;
        mailboxes.clear();
        aborted.fire(true);
    }

    /** Drops the mailbox of a completed call, to which no more steps can come. */
    void discardMailbox(long context, long callNumber) {
        mailboxes.remove(new CallKey(context, callNumber));
    }

    /**
     * Tells the rendezvous of every member that has ended, and of every one that ends until {@link #unwatch} is called.
     */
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

    public synchronized List<Rendezvous> waitedAt() {
        return List.copyOf(waitedAt);
    }

    void workerBegan(ProgressWorker worker) {
        workers.add(worker);
    }

    void workerEnded(ProgressWorker worker) {
        workers.remove(worker);
    }

    @Override
    public List<Strand> busyStrands() {
        return workers.stream()
                .map(ProgressWorker::strandIfBusy)
                .filter(Objects::nonNull)
                .toList();
    }

    synchronized void unwatch(Rendezvous rendezvous) {
        waitedAt.remove(rendezvous);
    }

    @Override
    public void onMemberEnded(ChareRef member) {
        List<Rendezvous> calls;
        synchronized (this) {
            hasEndedMember = true;
            calls = List.copyOf(waitedAt);
        }
        calls.forEach(rendezvous -> rendezvous.memberEnded(member));
    }
}
