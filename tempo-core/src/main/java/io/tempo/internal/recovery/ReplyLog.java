package io.tempo.internal.recovery;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.actor.Caller;
import io.tempo.internal.actor.ReplyRecorder;
import io.tempo.internal.address.Id;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keeps the replies that this node's actors gave to calls from stepped arrays. After a rollback the caller repeats its
 * call and gets the same reply, and the actor does not run the method twice.
 */
final class ReplyLog implements ReplyRecorder {
    private final LogBudget budget;

    // Guarded by this.
    private final Map<Key, LoggedCall> calls = new LinkedHashMap<>();
    private final Map<Caller, LoggedCall> byFirstCaller = new HashMap<>();

    private record Key(Id array, Channel channel, long step, long count) {
        static Key of(Output call, Channel channel) {
            return new Key(
                    call.array(), channel, channel.sent().step(), channel.sent().count());
        }
    }

    private static final class LoggedCall {
        final long fingerprint;
        final Caller firstCaller;

        /**
         * Each of these sends one reply to a given caller. A call to a collection has one for each member on this node.
         */
        final List<Consumer<Caller>> replies = new ArrayList<>(1);

        Caller caller;
        long bytes = 2L * LogBudget.ENTRY_BYTES;

        LoggedCall(long fingerprint, Caller caller) {
            this.fingerprint = fingerprint;
            this.firstCaller = caller;
            this.caller = caller;
        }
    }

    ReplyLog(LogBudget budget) {
        this.budget = budget;
    }

    /** Notes a call that its channel has just accepted as new. */
    synchronized void expect(Output call, Channel channel) {
        LoggedCall logged = new LoggedCall(call.fingerprint(), requireNonNull(call.caller()));
        calls.put(Key.of(call, channel), logged);
        byFirstCaller.put(logged.firstCaller, logged);
        budget.addUntilCheckpoint(logged.bytes);
    }

    /**
     * Sends the replies of the original call to the caller that repeats it, now or when they come. Returns false if no
     * such call was logged, or if the two calls differ.
     */
    boolean replay(Output call, Channel channel) {
        Caller caller = requireNonNull(call.caller());
        List<Consumer<Caller>> replies;
        synchronized (this) {
            LoggedCall logged = calls.get(Key.of(call, channel));
            if (logged == null || logged.fingerprint != call.fingerprint()) {
                return false;
            }
            logged.caller = caller;
            replies = List.copyOf(logged.replies);
        }
        replies.forEach(reply -> reply.accept(caller));
        return true;
    }

    @Override
    public synchronized boolean records(Caller caller) {
        return byFirstCaller.containsKey(caller);
    }

    @Override
    public void record(Caller firstCaller, long bytes, Consumer<Caller> reply) {
        Caller caller = firstCaller;
        synchronized (this) {
            LoggedCall logged = byFirstCaller.get(firstCaller);
            if (logged != null) {
                logged.replies.add(reply);
                logged.bytes += bytes;
                budget.addUntilCheckpoint(bytes);
                caller = logged.caller;
            }
        }
        reply.accept(caller);
    }

    /** Forgets the calls that an array made before a step. */
    synchronized void forgetBefore(Id array, long step) {
        calls.entrySet().removeIf(call -> {
            boolean isOld = call.getKey().array.equals(array) && step > 0 && call.getKey().step < step;
            if (isOld) {
                byFirstCaller.remove(call.getValue().firstCaller);
                budget.add(-call.getValue().bytes);
            }
            return isOld;
        });
    }
}
