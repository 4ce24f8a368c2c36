package io.tempo.internal.actor;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.Ref;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Stands behind a proxy of {@code Actors.after}. Checkpoints can hold it, so its components must not change. */
public record DelayedProxy(Duration delay, Object target) implements InvocationHandler, Serializable {
    @SuppressWarnings("unchecked") // It has the interfaces of the I.
    public static <I> I of(Duration delay, I target) {
        if (EntryProxy.targetOf(requireNonNull(target, "proxy")) == null) {
            throw new IllegalArgumentException("Actors.after takes the typed proxy of actors or elements, and not a "
                    + target.getClass().getName() + ".");
        }
        Class<?> type = target.getClass();
        return (I) Proxy.newProxyInstance(type.getClassLoader(), type.getInterfaces(), new DelayedProxy(delay, target));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] arguments) {
        if (method.getDeclaringClass() == Object.class) {
            return switch (method.getName()) {
                case "equals" -> equals(EntryProxy.handlerOf(requireNonNull(arguments)[0]));
                case "hashCode" -> hashCode();
                default -> target + " after " + delay;
            };
        }
        if (method.getReturnType() != void.class) {
            throw new UnsupportedOperationException(method.getName()
                    + " has a result, so it cannot be delayed. Call it from a fork that sleeps first.");
        }
        Ref address = requireNonNull(EntryProxy.targetOf(target));
        ProxyMethod callee =
                new ProxyMethod(address, target, method.getDeclaringClass(), EntryServer.signatureOf(method));
        return NodeRegistry.<@Nullable Object>asChare(address, (runtime, caller) -> {
            runtime.delayed().start(caller, callee, delay, arguments);
            return null;
        });
    }

    /** It names its method, since a {@link Method} cannot be copied. */
    private record ProxyMethod(Ref address, Object proxy, Class<?> declaring, String signature)
            implements DelayedCalls.Callee {
        @Override
        public String methodName() {
            return signature.substring(0, signature.indexOf('('));
        }

        @Override
        public void call(@Nullable Object @Nullable [] arguments) {
            Method method = Arrays.stream(declaring.getDeclaredMethods())
                    .filter(declared -> EntryServer.signatureOf(declared).equals(signature))
                    .findFirst()
                    .orElseThrow();
            try {
                Proxy.getInvocationHandler(proxy).invoke(proxy, method, arguments);
            } catch (Throwable thrown) {
                throw EntryCall.rethrow(thrown);
            }
        }
    }
}
