package io.tempo.internal.bulk;

import io.tempo.internal.codec.value.PrimitiveArray;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The type and size of a value that travels in bulk: a primitive array, a rectangular array of such arrays, or a
 * {@link ByteBuffer}.
 *
 * @param length the number of primitive elements in all
 * @param dimensions the lengths of an array of arrays, outermost first, and otherwise empty
 * @param order the byte order of a buffer, and otherwise null
 */
public record Shape(
        PrimitiveArray kind,
        int length,
        List<Integer> dimensions,
        @Nullable ByteOrder order) {
    private static final byte NO_BUFFER = 0;
    private static final byte BIG_ENDIAN = 1;
    private static final byte LITTLE_ENDIAN = 2;

    public static Shape flat(PrimitiveArray kind, int length) {
        return new Shape(kind, length, List.of(), null);
    }

    /** Tells whether this is a plain primitive array. */
    public boolean isFlat() {
        return order == null && dimensions.isEmpty();
    }

    public long bytes() {
        return (long) length * kind.elementBytes();
    }

    public Object newValue() {
        if (order != null) {
            return ByteBuffer.allocate(length).order(order);
        }
        return dimensions.isEmpty()
                ? kind.newArray(length)
                : Array.newInstance(
                        kind.elementType(),
                        dimensions.stream().mapToInt(Integer::intValue).toArray());
    }

    /** Tells whether the two differ at most in their outermost length. */
    public boolean isLike(Shape other) {
        int rank = dimensions.size();
        return kind == other.kind
                && (order == null) == (other.order == null)
                && rank == other.dimensions.size()
                && (rank == 0 || length == 0 || dimensions.subList(1, rank).equals(other.dimensions.subList(1, rank)));
    }

    public boolean fitsInto(Shape other) {
        return isLike(other) && length <= other.length;
    }

    /** Names the value, as in {@code double[3][4]}. */
    public String describe() {
        if (order != null) {
            return "ByteBuffer of " + length + " bytes";
        }
        return dimensions.isEmpty()
                ? kind.describe(length)
                : dimensions.stream()
                        .map(String::valueOf)
                        .collect(Collectors.joining("][", kind.elementType() + "[", "]"));
    }

    public int encodedBytes() {
        return 3 + Integer.BYTES * (1 + dimensions.size());
    }

    public void encode(ByteBuffer target) {
        byte orderCode = order == null ? NO_BUFFER : order.equals(ByteOrder.BIG_ENDIAN) ? BIG_ENDIAN : LITTLE_ENDIAN;
        target.put((byte) kind.code())
                .put(orderCode)
                .put((byte) dimensions.size())
                .putInt(length);
        for (int rank = 0; rank < dimensions.size(); rank++) {
            target.putInt(dimensions.get(rank));
        }
    }

    public static Shape decode(ByteBuffer source) {
        PrimitiveArray kind = PrimitiveArray.withCode(source.get());
        byte orderCode = source.get();
        int rank = Byte.toUnsignedInt(source.get());
        int length = source.getInt();
        return new Shape(
                kind,
                length,
                rank == 0
                        ? List.of()
                        : Stream.generate(source::getInt).limit(rank).toList(),
                orderCode == NO_BUFFER
                        ? null
                        : orderCode == BIG_ENDIAN ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }
}
