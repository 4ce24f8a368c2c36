package io.tempo.internal.keyed;

import static java.util.Objects.requireNonNull;

import io.tempo.Tag;
import io.tempo.internal.actor.EntryCall;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Numbers the methods of an interface, in the same way on every node. */
final class EntryMethods {
    private static final ClassValue<EntryMethods> BY_TYPE = new ClassValue<>() {
        @Override
        protected EntryMethods computeValue(Class<?> type) {
            return new EntryMethods(type);
        }
    };

    private final List<Method> methods;
    private final Map<Method, Integer> numbers = new HashMap<>();

    private EntryMethods(Class<?> type) {
        methods = Arrays.stream(type.getMethods())
                .filter(method -> !Modifier.isStatic(method.getModifiers()))
                .sorted(Comparator.comparing(Method::toString))
                .toList();
        for (Method method : methods) {
            if (!method.trySetAccessible()) {
                throw new IllegalArgumentException(
                        "Tempo cannot call " + method + ". Make its interface public, or open its package.");
            }
            numbers.put(method, numbers.size());
        }
    }

    /** Throws if the type cannot be that of a keyed array's elements. */
    static EntryMethods of(Class<?> type) {
        return BY_TYPE.get(type);
    }

    int numberOf(Method method) {
        return requireNonNull(numbers.get(method));
    }

    /** Returns the tag under which a profile lists the calls of a method. */
    Tag<?> tagOf(int number) {
        return Tag.of(methods.get(number).getName() + "()");
    }

    /** Throws whatever the method throws. */
    @Nullable
    Object invoke(int number, Object element, @Nullable Object[] arguments) throws Exception {
        try {
            return methods.get(number).invoke(element, arguments);
        } catch (InvocationTargetException e) {
            throw EntryCall.rethrow(requireNonNull(e.getCause()));
        }
    }
}
