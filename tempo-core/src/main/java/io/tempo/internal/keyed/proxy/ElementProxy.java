package io.tempo.internal.keyed.proxy;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.actor.EntryProxy;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Key;
import io.tempo.internal.address.Ref;
import io.tempo.internal.codec.value.Immutable;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stands behind the typed proxy of one element, or of all elements of an array. */
final class ElementProxy implements InvocationHandler, Ref.Holder, Immutable, Serializable {
    private static final long serialVersionUID = 1;

    private final KeyedRef<?, ?> array;

    /** Null for all elements. */
    private final @Nullable Key key;

    private ElementProxy(KeyedRef<?, ?> array, @Nullable Key key) {
        this.array = array;
        this.key = key;
    }

    static <I> I of(KeyedRef<?, I> array, @Nullable Key key) {
        Class<I> type = array.type();
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new ElementProxy(array, key)));
    }

    @Override
    public ChareRef address() {
        return key == null ? array.address() : key.addressIn(array.address().id());
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] arguments) {
        if (method.getDeclaringClass() != Object.class) {
            return KeyedRuntime.of(array.address()).call(array, key, method, arguments);
        }
        return switch (method.getName()) {
            case "equals" ->
                EntryProxy.handlerOf(requireNonNull(arguments)[0]) instanceof ElementProxy other
                        && array.equals(other.array)
                        && Objects.equals(key, other.key);
            case "hashCode" -> 31 * array.address().hashCode() + Objects.hashCode(key);
            default -> array.type().getSimpleName() + " at " + address();
        };
    }
}
