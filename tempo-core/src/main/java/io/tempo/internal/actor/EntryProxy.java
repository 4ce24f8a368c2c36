package io.tempo.internal.actor;

import io.tempo.Actors;
import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.TempoProxy;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.codec.value.Immutable;
import io.tempo.internal.messaging.Router;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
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
        Ref ref = Ref.of(target);
        if (ref.id().kind().isKeyed()) {
            throw new IllegalArgumentException(
                    ref + " is no actor. The typed proxy of an element comes from Keyed.at.");
        }
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {checkInterface(type)}, new EntryProxy(ref)));
    }

    /** Returns whom a typed proxy calls, or null if the object is none. */
    static @Nullable Ref targetOf(Object typedProxy) {
        return switch (handlerOf(typedProxy)) {
            case EntryProxy actor -> actor.target;
            case Ref.Holder element -> element.address();
            case DelayedProxy delayed -> targetOf(delayed.target());
            case null, default -> null;
        };
    }

    public static ChareProxy addressOf(Object typedProxy) {
        if (targetOf(typedProxy) instanceof ChareRef chare && chare.id().kind() != Id.Kind.KEYED) {
            return chare;
        }
        throw new IllegalArgumentException(typedProxy + " is not the typed proxy of one actor.");
    }

    /** Returns null unless the object is a dynamic proxy. */
    public static @Nullable InvocationHandler handlerOf(@Nullable Object object) {
        return object != null && Proxy.isProxyClass(object.getClass()) ? Proxy.getInvocationHandler(object) : null;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] arguments) {
        List<@Nullable Object> values =
                arguments == null ? List.of() : Arrays.stream(arguments).toList();
        if (method.getDeclaringClass() == Object.class) {
            return switch (method.getName()) {
                case "equals" ->
                    handlerOf(values.getFirst()) instanceof EntryProxy other && target.equals(other.target);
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
            throw EntryCall.refusalToAll(method, target);
        }
        return EntryCall.of(target, null, method).invoke(routeOf(target, invocation));
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // They are copies of the call's Rs.
    public static <R extends @Nullable Object> List<R> gather(CollectionProxy members, Actors.Call<?, ?> call) {
        Ref target = Ref.of(members);
        return new EntryCall(target, null, null, EntryCall.Result.VALUE)
                .begin(routeOf(target, call), results -> (List<R>) results)
                .await();
    }

    private static EntryCall.Route routeOf(Ref target, Actors.Call<?, ?> call) {
        return (runtime, caller, replyTo) ->
                send(runtime.router(), caller, target, new EntryServer.Request(call, replyTo.node(), replyTo.ticket()));
    }

    private static void send(Router router, LocalChare caller, Ref target, EntryServer.Request request) {
        if (target instanceof ChareRef chare) {
            router.send(caller, caller.ref, chare.inContext(EntryServer.CONTEXT), EntryServer.CALL, request, false);
        } else {
            router.sendAll(caller, caller.ref, (CollectionRef) target, EntryServer.CONTEXT, EntryServer.CALL, request);
        }
    }
}
