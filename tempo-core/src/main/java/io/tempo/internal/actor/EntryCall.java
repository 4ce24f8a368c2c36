package io.tempo.internal.actor;

import io.tempo.Pending;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A call of an entry method that has a result, before it is sent.
 *
 * @param target the actor, the collection of actors, or the keyed array that is called
 * @param key the element of that keyed array, or null if the target is none
 * @param method null for the call of a {@code gather}
 * @param result what the caller gets
 */
public record EntryCall(
        Ref target, @Nullable Key key, @Nullable String method, Result result) {
    /** A call has nothing to cancel. */
    private static final PendingResult.Work<Boolean> WORK = new PendingResult.Work<>() {};

    /** The forms in which a caller can get a result. Only for a value does it wait at once. */
    public enum Result {
        VALUE,
        PENDING,
        FUTURE;

        static Result of(Class<?> returnType) {
            boolean isFuture = returnType == CompletableFuture.class || returnType == CompletionStage.class;
            return isFuture ? FUTURE : returnType == Pending.class ? PENDING : VALUE;
        }
    }

    /** Takes a call to its target. */
    public interface Route {
        /** Sends the call. If it throws, nothing was sent. */
        void send(ActorRuntime runtime, LocalChare caller, Caller replyTo);

        /**
         * Returns a signal for which {@link Replies#failCallsAt} was called, or that has fired, if the route knows when
         * no more replies will come. With null, the call watches for the end of each actor.
         */
        default @Nullable Signal<Outcome> end() {
            return null;
        }
    }

    public static EntryCall of(Ref target, @Nullable Key key, Method method) {
        return new EntryCall(target, key, method.getName(), Result.of(method.getReturnType()));
    }

    /** Returns who must answer. An element's address takes long to make, and only reports need it. */
    Ref callee() {
        return key == null ? target : key.addressIn(target.id());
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

    /** Calls one actor, and returns what the method's proxy must return: the result, or a future of it. */
    public @Nullable Object invoke(Route route) {
        Pending<@Nullable Object> reply = this.<@Nullable Object>begin(route, List::getFirst);
        return switch (result) {
            case VALUE -> reply.await();
            case PENDING -> reply;
            case FUTURE -> reply.toFuture();
        };
    }

    <R extends @Nullable Object> Pending<R> begin(Route route, Function<List<@Nullable Object>, R> shape) {
        return NodeRegistry.asChare(target, (runtime, caller) -> {
            Signal<Outcome> end = route.end();
            PendingCall pending = runtime.replies().expect(this, end);
            try {
                if (result == Result.VALUE) {
                    pending.checkNotWaitingForItself(caller.ref);
                }
                route.send(runtime, caller, new Caller(caller.node.index(), pending.ticket));
                pending.isSent = true;
            } catch (RuntimeException | Error refused) {
                pending.close();
                throw refused;
            }
            if (end == null) {
                pending.watchForEnds(runtime.deathWatch()::ending);
            } else {
                pending.failIfEnded();
            }
            Id steppedArray = caller.set.owner;
            if (steppedArray != null && result != Result.VALUE) {
                pending.failAtRollback(caller.set.services.job().nextRollbackOf(steppedArray), caller.ref);
            }
            return new PendingResult<Boolean, R>(
                    caller.set.services,
                    caller,
                    pending.done,
                    pending,
                    done -> shape.apply(pending.results(caller)),
                    WORK);
        });
    }
}
