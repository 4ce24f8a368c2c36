package io.tempo.internal.codec.value;

import java.io.Externalizable;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How Java's serialization treats a class.
 *
 * @param isCustom whether it writes or reads something other than the class's fields
 * @param isReplaced whether it has {@code writeReplace}
 * @param isResolved whether it has {@code readResolve}
 * @param declaresVersion whether the class itself has a {@code serialVersionUID}
 * @param obstacle the reason why it cannot make an instance, or null if it can
 */
public record SerialForm(
        boolean isCustom,
        boolean isReplaced,
        boolean isResolved,
        boolean declaresVersion,
        @Nullable String obstacle) {
    private static final ClassValue<SerialForm> FORMS = new ClassValue<>() {
        @Override
        protected SerialForm computeValue(Class<?> type) {
            if (!Serializable.class.isAssignableFrom(type)) {
                return new SerialForm(false, false, false, false, null);
            }
            Set<String> methods = levelsOf(type)
                    .flatMap(level -> Arrays.stream(level.getDeclaredMethods()))
                    .map(Method::getName)
                    .collect(Collectors.toSet());
            return new SerialForm(
                    Externalizable.class.isAssignableFrom(type)
                            || Stream.of("writeObject", "readObject", "writeReplace")
                                    .anyMatch(methods::contains)
                            || serialLevelsOf(type).stream().anyMatch(SerialForm::persistsTransientField),
                    methods.contains("writeReplace"),
                    methods.contains("readResolve"),
                    declaredField(type, "serialVersionUID").isPresent(),
                    obstacleOf(type));
        }
    };

    public static SerialForm of(Class<?> type) {
        return FORMS.get(type);
    }

    /** Returns the class and its superclasses. */
    static Stream<Class<?>> levelsOf(Class<?> type) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass);
    }

    public static List<Class<?>> serialLevelsOf(Class<?> type) {
        return levelsOf(type).filter(Serializable.class::isAssignableFrom).toList();
    }

    public static Optional<Field> declaredField(Class<?> level, String name) {
        return Arrays.stream(level.getDeclaredFields())
                .filter(field -> field.getName().equals(name))
                .findFirst();
    }

    private static boolean persistsTransientField(Class<?> level) {
        return declaredField(level, "serialPersistentFields").isPresent()
                && Arrays.stream(ObjectStreamClass.lookupAny(level).getFields())
                        .flatMap(listed -> declaredField(level, listed.getName()).stream())
                        .anyMatch(field -> Modifier.isTransient(field.getModifiers()));
    }

    private static @Nullable String obstacleOf(Class<?> type) {
        if (type.isRecord() || type.isArray() || type.isInterface() || Enum.class.isAssignableFrom(type)) {
            return null;
        }
        if (Externalizable.class.isAssignableFrom(type)) {
            return emptyConstructorOf(type).filter(Modifier::isPublic).isPresent()
                    ? null
                    : type.getName() + " is Externalizable, so it needs a public empty constructor.";
        }
        Class<?> base = levelsOf(type).toList().get(serialLevelsOf(type).size());
        boolean canBeCalled = emptyConstructorOf(base)
                .filter(access -> Modifier.isPublic(access)
                        || Modifier.isProtected(access)
                        || (!Modifier.isPrivate(access) && base.getPackageName().equals(type.getPackageName())))
                .isPresent();
        return canBeCalled
                ? null
                : "It has a serial form of its own, so the superclass that is not Serializable, " + base.getName()
                        + ", needs an empty constructor that is not private.";
    }

    /** Returns the modifiers of the constructor with no parameters, if there is one. */
    private static Optional<Integer> emptyConstructorOf(Class<?> type) {
        return Arrays.stream(type.getDeclaredConstructors())
                .filter(constructor -> constructor.getParameterCount() == 0)
                .map(Constructor::getModifiers)
                .findFirst();
    }
}
