package io.tempo.internal.actor;

import static java.util.Objects.requireNonNull;

import io.tempo.DeadlockException;
import io.tempo.PeerFailedException;
import io.tempo.TempoException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.StackTraces;
import io.tempo.internal.diagnosis.Need;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.internal.job.Failure;
import io.tempo.internal.job.FailureRegistry;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.DependentWait;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.trace.Channels;
import io.tempo.internal.trace.RecordedWait;
import io.tempo.internal.trace.Recorder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A call that waits for its reply, or for one from each member of a collection. */
final class PendingCall implements DependentWait, RecordedWait {
    /** Whether the call has left its caller. */
    volatile boolean isSent;

    final long ticket;
    final Signal<Boolean> done = new Signal<>();
    private final NodeContext node;
    private final Registry registry;
    private final EntryCall call;
    private final Ref target;

    /** As {@link EntryCall.Route#end}. */
    private final @Nullable Signal<Outcome> end;

    // Guarded by this, and fixed once done.
    private final @Nullable Reply[] replies;
    private int missing;
    private @Nullable Reply failed;
    private @Nullable Outcome endWithoutReply;
    private int endedIndex;

    /** Makes the exception of a call that Tempo has given up, on the thread that throws it. */
    private @Nullable Supplier<TempoException> givenUp;

    /** Keeps a node's open calls. */
    interface Registry {
        /** Tells whether an actor on this node has deferred its reply to a call. */
        boolean isDeferred(long ticket, ChareRef actor);

        void onDone(long ticket);
    }

    PendingCall(NodeContext node, long ticket, EntryCall call, @Nullable Signal<Outcome> end, Registry registry) {
        this.node = node;
        this.ticket = ticket;
        this.registry = registry;
        this.call = call;
        this.target = call.target();
        this.end = end;
        this.missing = target instanceof CollectionRef members ? members.size() : 1;
        this.replies = new @Nullable Reply[missing];
    }

    private ChareRef chareAt(int index) {
        return target instanceof CollectionRef members ? members.at(index) : (ChareRef) call.callee();
    }

    @Override
    public String describe() {
        return "for the reply to " + (call.method() == null ? "a call" : call.method() + "()") + " from "
                + call.callee();
    }

    @Override
    public synchronized @Nullable Need need() {
        BitSet unanswered = new BitSet();
        for (int index = 0; index < replies.length; index++) {
            unanswered.set(index, replies[index] == null);
        }
        return missing == 0 ? null : Need.of(new Subject.OpenCall(node.index(), ticket, call.callee(), unanswered));
    }

    /**
     * Throws if the waiter must answer this call itself. An actor runs one call at a time, so it cannot while it waits.
     */
    @Override
    public void checkNotWaitingForItself(ChareRef waiter) {
        int own = target instanceof CollectionRef members
                ? members.indexOf(waiter.inContext(members.context()))
                : isCallee(waiter) ? 0 : -1;
        if (own < 0 || !node.settings().detectsDeadlock()) {
            return;
        }
        // A deferred reply is sent before it is removed from the list of deferred replies. So read that list first and
        // the replies second, or a reply could be missed in both.
        boolean isDeferred = registry.isDeferred(ticket, waiter);
        synchronized (this) {
            if (isDeferred || missing == 0 || replies[own] != null) {
                return;
            }
        }
        throw new DeadlockException("Deadlock: " + waiter + " would wait " + describe()
                + ", but it must answer that call itself, and an actor runs one call at a time."
                + " Call the object's method directly, or let the entry method return a Pending.");
    }

    private boolean isCallee(ChareRef waiter) {
        if (call.key() != null && waiter.id().kind() != Id.Kind.ELEMENT) {
            return false;
        }
        ChareRef callee = chareAt(0);
        return waiter.id().equals(callee.id()) && waiter.index() == callee.index();
    }

    @Override
    public void record(Recorder recorder, ChareRef waiter, String operation, long startNanos) {
        if (done.hasFired() && !(target instanceof CollectionRef)) {
            long channel = Channels.ofReply(node.index(), ticket);
            recorder.receivedOn(channel, chareAt(0), waiter, operation, call.method(), startNanos);
        } else {
            recorder.waited(waiter, operation, call.method(), startNanos);
        }
    }

    void fail(String report) {
        giveUp(() -> new DeadlockException(report));
    }

    /**
     * Ends the wait if a rollback undoes the caller. The reply then goes to the repeated call, so another holder of this call's
     * {@code Pending} would wait for ever.
     */
    void failAtRollback(Signal<Boolean> rollback, ChareRef caller) {
        Signal<Boolean>.Subscription watch = rollback.subscribe(ignored -> giveUp(() -> new PeerFailedException(
                "The caller waits " + describe() + ", but a rollback has undone that call of " + caller + ".",
                caller,
                null)));
        done.subscribe(ignored -> watch.cancel());
    }

    private void giveUp(Supplier<TempoException> exception) {
        synchronized (this) {
            if (missing == 0) {
                return;
            }
            missing = 0;
            givenUp = exception;
        }
        close();
    }

    void take(Reply reply) {
        synchronized (this) {
            if (missing == 0) {
                return;
            }
            replies[
                    target instanceof CollectionRef members
                            ? members.indexOf(reply.from().inContext(members.context()))
                            : 0] = reply;
            failed = reply.isFailure() ? reply : null;
            missing = reply.isFailure() ? 0 : missing - 1;
            if (missing > 0) {
                return;
            }
        }
        close();
    }

    /**
     * Ends the wait if an actor ends without a reply. A reply arrives before the news of the end, unless it was
     * deferred.
     */
    void watchForEnds(Function<ChareRef, Signal<Outcome>> endOf) {
        for (int each = 0; each < replies.length && !done.hasFired(); each++) {
            int index = each;
            Signal<Outcome>.Subscription watch =
                    endOf.apply(chareAt(index)).subscribe(outcome -> ended(index, outcome));
            done.subscribe(ignored -> watch.cancel());
        }
    }

    /** Ends the wait if its route has ended. */
    void failIfEnded() {
        Outcome outcome = end == null ? null : end.value();
        if (outcome != null) {
            ended(0, outcome);
        }
    }

    private void ended(int index, Outcome outcome) {
        synchronized (this) {
            if (missing == 0 || replies[index] != null) {
                return;
            }
            missing = 0;
            endWithoutReply = outcome;
            endedIndex = index;
        }
        close();
    }

    void close() {
        registry.onDone(ticket);
        done.fire(true);
    }

    synchronized List<@Nullable Object> results(LocalChare caller) {
        FailureRegistry failures = caller.set.services.failures();
        failures.throwIfJobFailed(true);
        if (givenUp != null) {
            throw givenUp.get();
        }
        if (endWithoutReply != null) {
            PeerFailedException ended =
                    failures.peerEnded("The caller waits " + describe(), chareAt(endedIndex), endWithoutReply);
            StackTraces.fillIfFew(ended, caller);
            throw ended;
        }
        if (failed != null) {
            Throwable thrown = failed.packed() instanceof Throwable local
                    ? local
                    : node.controlCodec().decodeFailure((byte[]) requireNonNull(failed.packed()));
            StackTraces.appendCaller(thrown);
            throw PendingCall.<RuntimeException>rethrow(thrown);
        }
        List<@Nullable Object> results = new ArrayList<>(replies.length);
        for (Reply reply : replies) {
            Object packed = requireNonNull(reply).packed();
            results.add(
                    !reply.isEncoded()
                            ? node.codec().unpack(packed)
                            : node.codec().decode((byte[]) requireNonNull(packed)));
        }
        return results;
    }

    boolean isToElementOf(Id array) {
        return target.id().keyedArray().equals(array);
    }

    /** Ends the wait for an element's reply, which was lost with a node. */
    void failByLoss(Failure loss) {
        ended(0, Outcome.of(loss, true));
    }

    /** Throws what an entry method threw, as it is. A checked exception is one that the method declares. */
    @SuppressWarnings("unchecked")
    static <T extends Throwable> RuntimeException rethrow(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
