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
import java.util.ArrayList;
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

    /** All fire when the first member ends. There is one for each core, so that splits do not share one lock. */
    private final List<Signal<Boolean>> firstEnd = new ArrayList<>();

    /** Guarded by this. */
    private final Set<Rendezvous> nonBlockingCalls = new LinkedHashSet<>();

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
        for (int core = 0; core < set.node.scheduler().parallelism(); core++) {
            firstEnd.add(new Signal<>());
        }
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

    /** Returns a signal of the first member's end, which only the teams near this member share. */
    Signal<Boolean> firstEndNear(ChareRef member) {
        long slot = requireNonNull(set.collection).rankMap().slotOf(member.index());
        return firstEnd.get((int) (slot * firstEnd.size() / set.slots()));
    }

    synchronized void nonBlockingCallBegan(Rendezvous call) {
        nonBlockingCalls.add(call);
    }

    synchronized void nonBlockingCallEnded(Rendezvous call) {
        nonBlockingCalls.remove(call);
    }

    /** Returns the non-blocking calls that are under way. A blocking call is known from the wait of a member. */
    public synchronized List<Rendezvous> waitedAt() {
        return List.copyOf(nonBlockingCalls);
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

    @Override
    public void onMemberEnded(ChareRef member) {
        if (!firstEnd.getLast().hasFired()) {
            firstEnd.forEach(signal -> signal.fire(true));
        }
    }
}
