package io.tempo.internal.actor;

import io.tempo.Actors;
import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.Pending;
import io.tempo.TempoProxy;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.codec.value.Immutable;
import io.tempo.internal.messaging.Router;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns the calls of an interface's methods into messages to an {@link EntryServer}. */
public final class EntryProxy implements InvocationHandler, Immutable, Serializable {
    private static final long serialVersionUID = 1;

    private final Ref target;

    private EntryProxy(Ref target) {
        this.target = target;
    }

    public static <I> Class<I> checkInterface(Class<I> type) {
        if (!type.isInterface() || type.isSealed()) {
            throw new IllegalArgumentException(
                    "An actor's type is an interface that is not sealed, and " + type.getName() + " is not.");
        }
        return type;
    }

    public static <I> I of(Class<I> type, TempoProxy target) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {checkInterface(type)}, new EntryProxy(Ref.of(target))));
    }

    public static ChareProxy addressOf(Object typedProxy) {
        if (targetOf(typedProxy) instanceof ChareRef chare) {
            return chare;
        }
        throw new IllegalArgumentException(typedProxy + " is not the typed proxy of one actor.");
    }

    private static @Nullable Ref targetOf(@Nullable Object object) {
        return object != null
                        && Proxy.isProxyClass(object.getClass())
                        && Proxy.getInvocationHandler(object) instanceof EntryProxy handler
                ? handler.target
                : null;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] arguments) {
        List<@Nullable Object> values =
                arguments == null ? List.of() : Arrays.stream(arguments).toList();
        if (method.getDeclaringClass() == Object.class) {
            return switch (method.getName()) {
                case "equals" -> target.equals(targetOf(values.getFirst()));
                case "hashCode" -> target.hashCode();
                default -> proxy.getClass().getInterfaces()[0].getSimpleName() + " at " + target;
            };
        }
        EntryServer.Invocation invocation = new EntryServer.Invocation(EntryServer.signatureOf(method), values);
        if (method.getReturnType() == void.class) {
            return NodeRegistry.<@Nullable Object>asChare(target, (runtime, caller) -> {
                send(runtime.router(), caller, target, new EntryServer.Request(invocation, 0, Replies.NO_TICKET));
                return null;
            });
        }
        if (target instanceof CollectionRef) {
            throw new UnsupportedOperationException(method.getName() + " has a result, so it cannot go to all of "
                    + target + " at once. Use gather or reduce.");
        }
        boolean blocks = method.getReturnType() != Pending.class;
        Pending<@Nullable Object> reply =
                EntryProxy.<@Nullable Object>ask(target, invocation, method.getName() + "()", blocks, List::getFirst);
        return blocks ? reply.await() : reply;
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // They are copies of the call's Rs.
    public static <R extends @Nullable Object> List<R> gather(CollectionProxy members, Actors.Call<?, ?> call) {
        return ask(Ref.of(members), call, "a call", true, results -> (List<R>) results)
                .await();
    }

    private static <R extends @Nullable Object> Pending<R> ask(
            Ref target,
            Actors.Call<?, ?> call,
            String what,
            boolean blocks,
            Function<List<@Nullable Object>, R> shape) {
        return NodeRegistry.asChare(target, (runtime, caller) -> {
            PendingCall pending = runtime.replies().expect(target, what);
            try {
                if (blocks) {
                    pending.checkNotWaitingForItself(caller.ref);
                }
                send(
                        runtime.router(),
                        caller,
                        target,
                        new EntryServer.Request(call, caller.node.index(), pending.ticket));
            } catch (RuntimeException | Error refused) {
                pending.close();
                throw refused;
            }
            pending.watchForEnds(runtime.deathWatch());
            return new PendingResult<Boolean, R>(
                    caller, pending.done, pending, done -> shape.apply(pending.results(caller)));
        });
    }

    private static void send(Router router, LocalChare caller, Ref target, EntryServer.Request request) {
        if (target instanceof ChareRef chare) {
            router.send(caller, caller.ref, chare.inContext(EntryServer.CONTEXT), EntryServer.CALL, request, false);
        } else {
            router.sendAll(caller, caller.ref, (CollectionRef) target, EntryServer.CONTEXT, EntryServer.CALL, request);
        }
    }
}
