package io.tempo.internal.actor;

import io.tempo.Pending;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A call of an entry method that has a result, before it is sent.
 *
 * @param what names the call in reports, after the words "the reply to"
 * @param blocks whether the caller will wait for the reply at once
 */
public record EntryCall(Ref target, String what, boolean blocks) {
    /** Takes a call to its target. */
    public interface Route {
        /** Sends the call. If it throws, nothing was sent. */
        void send(ActorRuntime runtime, LocalChare caller, Caller replyTo);

        /** Fires once one of the target's actors will send no more replies. */
        default Signal<Outcome> endOf(ActorRuntime runtime, ChareRef actor) {
            return runtime.deathWatch().ending(actor);
        }
    }

    public static EntryCall of(Ref target, Method method) {
        return new EntryCall(target, method.getName() + "()", method.getReturnType() != Pending.class);
    }

    /** Returns the error for a call with a result through a proxy of all actors of {@code target}. */
    public static UnsupportedOperationException refusalToAll(Method method, Object target) {
        return new UnsupportedOperationException(method.getName() + " has a result, so it cannot go to all of " + target
                + " at once. Use gather or reduce.");
    }

    /** Throws what an entry method threw, as it is. */
    public static RuntimeException rethrow(Throwable thrown) {
        throw PendingCall.<RuntimeException>rethrow(thrown);
    }

    /** Calls one actor, and returns what the method's proxy must return: the result, or its {@link Pending}. */
    public @Nullable Object invoke(Route route) {
        Pending<@Nullable Object> reply = this.<@Nullable Object>begin(route, List::getFirst);
        return blocks ? reply.await() : reply;
    }

    <R extends @Nullable Object> Pending<R> begin(Route route, Function<List<@Nullable Object>, R> shape) {
        return NodeRegistry.asChare(target, (runtime, caller) -> {
            PendingCall pending = runtime.replies().expect(target, what);
            try {
                if (blocks) {
                    pending.checkNotWaitingForItself(caller.ref);
                }
                route.send(runtime, caller, new Caller(caller.node.index(), pending.ticket));
            } catch (RuntimeException | Error refused) {
                pending.close();
                throw refused;
            }
            pending.watchForEnds(actor -> route.endOf(runtime, actor));
            return new PendingResult<Boolean, R>(
                    caller, pending.done, pending, done -> shape.apply(pending.results(caller)));
        });
    }
}
