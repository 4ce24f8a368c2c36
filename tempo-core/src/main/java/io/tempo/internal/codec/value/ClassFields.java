package io.tempo.internal.codec.value;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The fields that make up the instances of a class: all but the static and transient ones, in one order on every node.
 *
 * @param isOpen whether reflection may read them all, which is never so for a class of the JDK
 */
public record ClassFields(List<Field> fields, boolean isOpen) {
    private static final ClassValue<ClassFields> BY_CLASS = new ClassValue<>() {
        @Override
        protected ClassFields computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> level = type; level != null; level = level.getSuperclass()) {
                Arrays.stream(level.getDeclaredFields())
                        .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
                        .sorted(Comparator.comparing(Field::getName))
                        .forEach(fields::add);
            }
            // Read primitives and simple values first. A hash code most likely depends on those, and they are then set
            // before a cycle leads back to the object.
            fields.sort(Comparator.comparing(
                    field -> !field.getType().isPrimitive() && !Immutables.isLeafType(field.getType())));
            boolean isOpen = (type == Object.class || !isJdkClass(type))
                    && fields.stream()
                            .allMatch(field -> !isJdkClass(field.getDeclaringClass()) && field.trySetAccessible());
            return new ClassFields(List.copyOf(fields), isOpen);
        }
    };

    public static ClassFields of(Class<?> type) {
        return BY_CLASS.get(type);
    }

    /** Returns the fields that a copy leaves out, apart from those that the JDK declares. */
    public static List<Field> transientFieldsOf(Class<?> type) {
        return SerialForm.levelsOf(type)
                .filter(level -> !isJdkClass(level))
                .flatMap(level -> Arrays.stream(level.getDeclaredFields()))
                .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == Modifier.TRANSIENT)
                .toList();
    }

    /** Says what to change if a module of the program keeps the class, or one that it extends, closed to Tempo. */
    public static Optional<String> opensAdvice(Class<?> type) {
        Module tempo = ClassFields.class.getModule();
        return SerialForm.levelsOf(type)
                .filter(level -> !isJdkClass(level) && !level.getModule().isOpen(level.getPackageName(), tempo))
                .findFirst()
                .map(level -> "Add `opens " + level.getPackageName() + ";` to the module-info.java of "
                        + level.getModule().getName() + ", or start java with --add-opens "
                        + level.getModule().getName() + "/" + level.getPackageName() + "="
                        + (tempo.isNamed() ? tempo.getName() : "ALL-UNNAMED") + ".");
    }

    public static boolean isJdkClass(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    }

    public static @Nullable Object get(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new LinkageError(field + " was opened, and is not open.", e);
        }
    }
}
