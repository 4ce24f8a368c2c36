package io.tempo.internal.codec.value;

import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the memory that a shared or transferred value holds. It counts records and immutable lists in full, since
 * shared values consist of those. It only samples anything else, so that a transfer stays cheap.
 */
public final class SizeEstimator {
    private static final int HEADER_BYTES = 16;
    private static final int REFERENCE_BYTES = 4;
    private static final int STRING_BYTES = 40;
    private static final int ENTRY_BYTES = 32;

    /**
     * A part of this size counts once, however often the value refers to it. Smaller ones are not worth the look-up.
     */
    private static final int LARGE_BYTES = 1024;

    private static final int SAMPLE = 8;
    private static final int MAX_MUTABLE_VISITS = 128;

    private static final Field[] NO_FIELDS = {};

    /** @param references the fields to follow */
    @SuppressWarnings("ArrayRecordComponent")
    private record Layout(int bytes, Field[] references, boolean isFlat) {}

    private static final ClassValue<Layout> LAYOUTS = new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            if (Enum.class.isAssignableFrom(type)) {
                return new Layout(0, NO_FIELDS, true);
            }
            if (ClassFields.isJdkClass(type) || type.isArray()) {
                return new Layout(HEADER_BYTES, NO_FIELDS, false);
            }
            List<Field> fields = ClassFields.of(type).fields();
            // Do not follow Tempo's own objects: live ones refer to the whole runtime, and addresses to tables that
            // many values share.
            Field[] references = NodeBound.class.isAssignableFrom(type) || Immutable.class.isAssignableFrom(type)
                    ? NO_FIELDS
                    : fields.stream()
                            .filter(field -> !field.getType().isPrimitive()
                                    && !field.getType().isEnum())
                            .filter(field ->
                                    !ClassFields.isJdkClass(field.getDeclaringClass()) && field.trySetAccessible())
                            .toArray(Field[]::new);
            return new Layout(
                    HEADER_BYTES + Long.BYTES * fields.size(),
                    references,
                    references.length == 0
                            && !Collection.class.isAssignableFrom(type)
                            && !Map.class.isAssignableFrom(type));
        }
    };

    private int visitsLeft = Immutables.MAX_VISITS;
    private int mutableVisitsLeft = MAX_MUTABLE_VISITS;
    private @Nullable Set<Object> large;

    private SizeEstimator() {}

    public static long of(Object value) {
        Layout layout = LAYOUTS.get(value.getClass());
        if (layout.isFlat) {
            return layout.bytes;
        }
        try {
            return new SizeEstimator().measure(value, layout, Immutables.MAX_DEPTH);
        } catch (RuntimeException | LinkageError cannotBeListed) {
            // A transferred value may be anything, and an exception from its own methods must not fail the send.
            return layout.bytes;
        }
    }

    private long visit(@Nullable Object value, int depthLeft) {
        if (value == null) {
            return 0;
        }
        visitsLeft--;
        if (value instanceof Integer || value instanceof Double || value instanceof Long) {
            return HEADER_BYTES;
        }
        long bytes = value instanceof String text
                ? STRING_BYTES + (long) text.length()
                : measure(value, LAYOUTS.get(value.getClass()), depthLeft);
        if (bytes < LARGE_BYTES) {
            return bytes;
        }
        if (large == null) {
            large = Collections.newSetFromMap(new IdentityHashMap<>());
        }
        return large.add(value) ? bytes : 0;
    }

    private long measure(Object value, Layout layout, int depthLeft) {
        if (layout.isFlat) {
            return layout.bytes;
        }
        boolean goesDeeper = depthLeft > 0 && visitsLeft > 0;
        if (Immutables.isImmutableList(value.getClass())) {
            List<?> list = (List<?>) value;
            long bytes = HEADER_BYTES + (long) REFERENCE_BYTES * list.size();
            int seen = 0;
            long elementBytes = 0;
            while (goesDeeper && seen < list.size() && visitsLeft > 0) {
                elementBytes += visit(list.get(seen++), depthLeft - 1);
            }
            return bytes + scale(elementBytes, seen, list.size());
        }
        goesDeeper = goesDeeper && (value instanceof Record || mutableVisitsLeft-- > 0);
        long bytes = layout.bytes;
        for (int i = 0; goesDeeper && i < layout.references.length; i++) {
            bytes += visit(ClassFields.get(layout.references[i], value), depthLeft - 1);
        }
        // If the collection's class is the program's own, its elements were counted by way of its fields.
        boolean isCounted = value instanceof Record
                || (layout.references.length > 0
                        && ClassFields.of(value.getClass()).isOpen());
        return isCounted ? bytes : bytes + contentsOf(value, goesDeeper ? depthLeft - 1 : -1);
    }

    private long contentsOf(Object value, int depthLeft) {
        PrimitiveArray kind = PrimitiveArray.of(value);
        if (kind != null) {
            return kind.bytesOf(value);
        }
        return switch (value) {
            case BigInteger number -> number.bitLength() / Byte.SIZE;
            case BigDecimal number -> number.unscaledValue().bitLength() / Byte.SIZE;
            case CharSequence text -> text.length();
            case BitSet bits -> bits.size() / Byte.SIZE;
            case ByteBuffer buffer -> buffer.isDirect() ? 0 : buffer.capacity();
            case Optional<?> optional -> depthLeft < 0 ? 0 : visit(optional.orElse(null), depthLeft);
            case Object[] array -> sample(Arrays.asList(array), REFERENCE_BYTES, depthLeft);
            case Collection<?> elements ->
                sample(elements, elements instanceof Set ? ENTRY_BYTES : REFERENCE_BYTES, depthLeft);
            case Map<?, ?> map -> sample(map.keySet(), ENTRY_BYTES, depthLeft) + sample(map.values(), 0, depthLeft);
            default -> 0;
        };
    }

    private long sample(Collection<?> elements, int bytesEach, int depthLeft) {
        int size = elements.size();
        int seen = 0;
        long bytes = 0;
        long lastBytes = 0;
        for (Iterator<?> each = elements.iterator(); depthLeft >= 0 && seen < SAMPLE && each.hasNext(); seen++) {
            lastBytes = visit(each.next(), depthLeft);
            bytes += lastBytes;
        }
        // Objects that the elements share were counted with the first element, so the last is the best guess for the
        // rest.
        return Math.min((long) bytesEach * size + bytes + lastBytes * (size - seen), Integer.MAX_VALUE);
    }

    private static long scale(long bytes, int seen, int size) {
        return seen == 0 ? 0 : (long) Math.min((double) bytes * size / seen, Integer.MAX_VALUE);
    }
}
