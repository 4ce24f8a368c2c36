package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.Actors;
import io.tempo.Chare;
import io.tempo.Tag;
import io.tempo.internal.address.ChareRef;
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
    /** Calls have an address of their own, so that a receive inside a method cannot take one. */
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

    record Request(Actors.Call<?, ?> call, int replyNode, long ticket) {}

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
                throw Replies.<RuntimeException>rethrow(requireNonNull(e.getCause()));
            }
        }
    }

    static String signatureOf(Method method) {
        return requireNonNull(SIGNATURES.get(method.getDeclaringClass()).get(method));
    }

    /** An interrupt that an entry method has left behind, or that comes after it, must not end the actor. */
    private static Envelope nextCall(ChareContext view, Patterns<Request> calls) {
        while (true) {
            view.chare.clearInterrupt();
            try {
                return view.take(CONTEXT, calls);
            } catch (CancellationException interrupted) {
                if (view.chare.driver != null) {
                    throw interrupted;
                }
            }
        }
    }

    @SuppressWarnings("unchecked") // The typed proxy is the program's word for the actor's type.
    public static void serve(Chare self, Object actor) throws Exception {
        ChareContext view = (ChareContext) self;
        Replies replies = view.node.replies;
        Patterns<Request> calls = Patterns.of(CALL);
        while (true) {
            Request request = view.<Request>messageOf(nextCall(view, calls)).value();
            Actors.Call<Object, ?> call = (Actors.Call<Object, ?>) request.call;
            if (request.ticket == Replies.NO_TICKET) {
                call.on(actor);
                continue;
            }
            try {
                replies.answer(request, view.chare, call.on(actor));
            } catch (Exception | Error thrown) {
                // The caller of a stopped actor learns of its end, and not of how it unwound.
                view.chare.checkStopped();
                replies.refuse(request, view.chare.ref, view.node.peers.headroom.withNode(thrown));
                if (thrown instanceof Error) {
                    throw thrown;
                }
            }
        }
    }
}
