package io.tempo.internal.codec.value;

import io.tempo.Tag;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tells which values nobody can change, so that sender and receiver may share one object. */
public final class Immutables {
    /** Bounds the work on a value whose parts are shared many times over. Past it, the value is copied. */
    static final int MAX_VISITS = 1 << 16;

    static final int MAX_DEPTH = 16;

    private static final Set<Class<?>> LEAVES = Set.of(
            String.class,
            Integer.class,
            Long.class,
            Double.class,
            Boolean.class,
            Float.class,
            Short.class,
            Byte.class,
            Character.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            Duration.class,
            Instant.class,
            Tag.class);

    private static final ClassValue<Boolean> IS_LEAF = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return LEAVES.contains(type)
                    || Enum.class.isAssignableFrom(type)
                    || Immutable.class.isAssignableFrom(type)
                    || (isOpenRecord(type)
                            && ClassFields.of(type).fields().stream()
                                    .map(Field::getType)
                                    .allMatch(field -> field.isPrimitive() || field.isEnum()));
        }
    };

    /** For a record whose fields can be read, those fields that hold objects. It is empty for any other class. */
    private static final ClassValue<Optional<Field[]>> RECORD_PARTS = new ClassValue<>() {
        @Override
        protected Optional<Field[]> computeValue(Class<?> type) {
            return isOpenRecord(type)
                    ? Optional.of(ClassFields.of(type).fields().stream()
                            .filter(field -> !field.getType().isPrimitive())
                            .toArray(Field[]::new))
                    : Optional.empty();
        }
    };

    private Immutables() {}

    public static boolean isShareable(Object value, int maxDepth) {
        return visit(value, Math.min(MAX_DEPTH, maxDepth - 1), MAX_VISITS) >= 0;
    }

    /** Tells whether {@code value} is immutable and has no parts that could be mutable, judging by its class alone. */
    public static boolean isLeaf(Object value) {
        return IS_LEAF.get(value.getClass());
    }

    /** Tells whether {@code value} is a record of primitives and enums, or one of Tempo's addresses. */
    public static boolean isFlatRecord(Object value) {
        return value instanceof Record && IS_LEAF.get(value.getClass());
    }

    /** Says whether {@code type} is one of the lists behind {@link List#of} and {@link Stream#toList}. */
    public static boolean isImmutableList(Class<?> type) {
        return type == List.of().getClass() || type == List.of(0).getClass();
    }

    static boolean isLeafType(Class<?> type) {
        return LEAVES.contains(type) || type.isEnum();
    }

    private static boolean isOpenRecord(Class<?> type) {
        return type.isRecord() && ClassFields.of(type).isOpen() && !NodeBound.class.isAssignableFrom(type);
    }

    /** Returns the visits left, or -1 if {@code value} must be copied. */
    private static int visit(@Nullable Object value, int depthLeft, int visits) {
        int left = visits - 1;
        if (value == null || value instanceof String || IS_LEAF.get(value.getClass())) {
            return left;
        }
        if (depthLeft <= 0) {
            return -1;
        }
        if (isImmutableList(value.getClass())) {
            List<?> list = (List<?>) value;
            for (int i = 0; i < list.size() && left >= 0; i++) {
                left = visit(list.get(i), depthLeft - 1, left);
            }
            return left;
        }
        Field[] parts =
                value instanceof Record ? RECORD_PARTS.get(value.getClass()).orElse(null) : null;
        if (parts == null) {
            return -1;
        }
        for (int i = 0; i < parts.length && left >= 0; i++) {
            left = visit(ClassFields.get(parts[i], value), depthLeft - 1, left);
        }
        return left;
    }
}
