package io.tempo.internal.actor;

import static java.util.Objects.requireNonNull;

import io.tempo.Actors;
import io.tempo.Chare;
import io.tempo.ChareStoppedError;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.context.ChareContext;
import io.tempo.internal.future.StageResult;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.mailbox.Patterns;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the calls that come for one actor, one at a time. */
public final class EntryServer {
    /** Calls go to a context of their own, so that a receive inside an entry method cannot take one. */
    static final long CONTEXT = ChareRef.hidden(ChareRef.OWN_CONTEXT);

    static final Tag<Request> CALL = Tag.of("a call of an entry method");

    private static final ClassValue<Map<Method, String>> SIGNATURES = new ClassValue<>() {
        @Override
        protected Map<Method, String> computeValue(Class<?> declaring) {
            return Arrays.stream(declaring.getDeclaredMethods())
                    .collect(Collectors.toMap(
                            method -> method,
                            method -> Arrays.stream(method.getParameterTypes())
                                    .map(Class::getTypeName)
                                    .collect(Collectors.joining(", ", method.getName() + "(", ")"))));
        }
    };

    /** The methods of all of a class's interfaces. */
    private static final ClassValue<Map<String, Method>> ENTRY_METHODS = new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
            return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                    .flatMap(level -> Arrays.stream(level.getInterfaces()))
                    .flatMap(face -> Arrays.stream(face.getMethods()))
                    .filter(Method::trySetAccessible)
                    .collect(Collectors.toMap(EntryServer::signatureOf, method -> method, (first, second) -> first));
        }
    };

    private EntryServer() {}

    /**
     * The value of a call's message. Checkpoints can hold it and {@link Invocation}, so their components must not
     * change.
     */
    public record Request(Actors.Call<?, ?> call, int replyNode, long ticket) {
        /** Returns null if the method has no result, so that nobody waits for a reply. */
        public @Nullable Caller caller() {
            return ticket == Replies.NO_TICKET ? null : new Caller(replyNode, ticket);
        }
    }

    record Invocation(String signature, List<@Nullable Object> arguments)
            implements Actors.Call<Object, @Nullable Object> {
        @Override
        public @Nullable Object on(Object actor) throws Exception {
            Method method = ENTRY_METHODS.get(actor.getClass()).get(signature);
            if (method == null) {
                throw new IllegalArgumentException(
                        "The actor, a " + actor.getClass().getName() + ", has no entry method " + signature + ".");
            }
            try {
                return method.invoke(actor, arguments.toArray());
            } catch (InvocationTargetException e) {
                throw PendingCall.<RuntimeException>rethrow(requireNonNull(e.getCause()));
            }
        }
    }

    static String signatureOf(Method method) {
        return requireNonNull(SIGNATURES.get(method.getDeclaringClass()).get(method));
    }

    /**
     * Receives the next call. It ignores interrupts, since one that was meant for an entry method must not end the
     * actor.
     */
    private static Envelope nextCall(ChareContext context, Patterns<Request> calls) {
        while (true) {
            context.chare.clearInterrupt();
            try {
                return context.take(CONTEXT, calls);
            } catch (CancellationException interrupted) {
                if (context.chare.driver != null) {
                    throw interrupted;
                }
            }
        }
    }

    /** Runs calls until the chare is stopped or a call fails it, and then closes an actor that is {@link AutoCloseable}. */
    public static void serve(Chare self, Object actor) throws Exception {
        ChareContext context = (ChareContext) self;
        try {
            runCalls(context, actor);
        } finally {
            if (actor instanceof AutoCloseable closeable) {
                close(closeable, context.chare);
            }
        }
    }

    /** What {@code close} throws is only logged, since the actor's end has its reason already. */
    private static void close(AutoCloseable actor, LocalChare chare) {
        // A stop interrupts the thread, and that would break the actor's last writes to a channel.
        chare.clearInterrupt();
        try {
            actor.close();
        } catch (Exception | ChareStoppedError thrown) {
            chare.node.log().logWarning("The close() of " + chare.ref + " threw.", thrown);
        }
    }

    @SuppressWarnings("unchecked") // Only the program can know that its typed proxy fits this actor.
    private static void runCalls(ChareContext context, Object actor) throws Exception {
        Replies replies = NodeRegistry.of(context.chare).replies();
        Patterns<Request> calls = Patterns.of(CALL);
        while (true) {
            Request request =
                    context.<Request>messageOf(nextCall(context, calls)).value();
            Actors.Call<Object, ?> call = (Actors.Call<Object, ?>) request.call;
            Caller caller = request.caller();
            if (caller == null) {
                call.on(actor);
                continue;
            }
            // This caller may wait for the reply before it calls again, so lingering for a batch of calls would only
            // delay it.
            context.chare.endRunOfReceives();
            try {
                replies.answer(caller, context.chare, StageResult.wrapIfStage(call.on(actor)));
            } catch (Exception | Error thrown) {
                // If the actor was stopped, the caller is told that it has ended, and is not sent the error that
                // unwound it.
                context.chare.checkStopped();
                replies.sendFailure(
                        caller, context.chare.ref, context.chare.node.headroom().withNode(thrown));
                if (thrown instanceof Error) {
                    throw thrown;
                }
            }
        }
    }
}
