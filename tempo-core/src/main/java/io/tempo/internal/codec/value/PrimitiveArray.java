package io.tempo.internal.codec.value;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The eight kinds of primitive array, and their bulk copies. Encoded elements are little-endian. */
public enum PrimitiveArray {
    DOUBLES(double.class, Double.BYTES),
    INTS(int.class, Integer.BYTES),
    LONGS(long.class, Long.BYTES),
    BYTES(byte.class, 1),
    FLOATS(float.class, Float.BYTES),
    SHORTS(short.class, Short.BYTES),
    CHARS(char.class, Character.BYTES),
    BOOLEANS(boolean.class, 1);

    private static final List<PrimitiveArray> BY_CODE = List.of(values());

    private final Class<?> element;
    private final int elementBytes;

    PrimitiveArray(Class<?> element, int elementBytes) {
        this.element = element;
        this.elementBytes = elementBytes;
    }

    /** Returns the kind of {@code value}, or null if it is no primitive array. */
    public static @Nullable PrimitiveArray of(Object value) {
        Class<?> element = value.getClass().getComponentType();
        if (element != null) {
            for (int code = 0; code < BY_CODE.size(); code++) {
                if (BY_CODE.get(code).element == element) {
                    return BY_CODE.get(code);
                }
            }
        }
        return null;
    }

    /** Returns the kind of an argument of {@code method}, or throws {@link IllegalArgumentException}. */
    public static PrimitiveArray require(@Nullable Object array, String method) {
        PrimitiveArray kind = array == null ? null : of(array);
        if (kind == null) {
            throw new IllegalArgumentException(method + " takes a primitive array, but got "
                    + (array == null ? "null" : "a " + array.getClass().getTypeName()) + ".");
        }
        return kind;
    }

    public static PrimitiveArray withCode(int code) {
        return BY_CODE.get(code);
    }

    @SuppressWarnings("EnumOrdinal") // All nodes have one class path.
    public int code() {
        return ordinal();
    }

    public Object newArray(int length) {
        return Array.newInstance(element, length);
    }

    /** Names an array of this kind, as in {@code double[3]}. */
    public String describe(long length) {
        return element.getName() + "[" + length + "]";
    }

    public Class<?> arrayClass() {
        return element.arrayType();
    }

    public int elementBytes() {
        return elementBytes;
    }

    public long bytesOf(Object array) {
        return (long) Array.getLength(array) * elementBytes;
    }

    public Object copy(Object array) {
        return switch (this) {
            case DOUBLES -> ((double[]) array).clone();
            case INTS -> ((int[]) array).clone();
            case LONGS -> ((long[]) array).clone();
            case BYTES -> ((byte[]) array).clone();
            case FLOATS -> ((float[]) array).clone();
            case SHORTS -> ((short[]) array).clone();
            case CHARS -> ((char[]) array).clone();
            case BOOLEANS -> ((boolean[]) array).clone();
        };
    }

    public void write(Object array, byte[] target, int at) {
        write(array, 0, Array.getLength(array), target, at);
    }

    public byte[] encode(Object array, int from, int count) {
        return encodeInto(new byte[count * elementBytes], array, from);
    }

    /** Fills all of {@code target} with elements from {@code from} on, and returns it. */
    public byte[] encodeInto(byte[] target, Object array, int from) {
        write(array, from, target.length / elementBytes, target, 0);
        return target;
    }

    public Object decode(byte[] encoded) {
        return read(encoded, 0, encoded.length);
    }

    public void write(Object array, int from, int count, byte[] target, int at) {
        ByteBuffer bytes = ByteBuffer.wrap(target, at, count * elementBytes).order(ByteOrder.LITTLE_ENDIAN);
        switch (this) {
            case DOUBLES -> bytes.asDoubleBuffer().put((double[]) array, from, count);
            case INTS -> bytes.asIntBuffer().put((int[]) array, from, count);
            case LONGS -> bytes.asLongBuffer().put((long[]) array, from, count);
            case BYTES -> bytes.put((byte[]) array, from, count);
            case FLOATS -> bytes.asFloatBuffer().put((float[]) array, from, count);
            case SHORTS -> bytes.asShortBuffer().put((short[]) array, from, count);
            case CHARS -> bytes.asCharBuffer().put((char[]) array, from, count);
            case BOOLEANS -> {
                for (int i = 0; i < count; i++) {
                    target[at + i] = (byte) (((boolean[]) array)[from + i] ? 1 : 0);
                }
            }
        }
    }

    /**
     * Writes {@code count} bytes of an array's encoding, from its byte {@code offset} on. The range may begin or end
     * inside an element.
     */
    public void writeBytes(Object array, int offset, int count, byte[] target, int at) {
        for (int done = 0; done < count; ) {
            int element = (offset + done) / elementBytes;
            int skipped = (offset + done) % elementBytes;
            int whole = skipped == 0 ? (count - done) / elementBytes : 0;
            int length = whole > 0 ? whole * elementBytes : Math.min(elementBytes - skipped, count - done);
            if (whole > 0) {
                write(array, element, whole, target, at + done);
            } else {
                System.arraycopy(encode(array, element, 1), skipped, target, at + done, length);
            }
            done += length;
        }
    }

    /**
     * The reverse of {@link #writeBytes}. {@code carry} holds the bytes of an element that is split between two calls.
     */
    public void readBytes(byte[] source, int at, Object array, int offset, int count, byte[] carry) {
        for (int done = 0; done < count; ) {
            int element = (offset + done) / elementBytes;
            int skipped = (offset + done) % elementBytes;
            int whole = skipped == 0 ? (count - done) / elementBytes : 0;
            int length = whole > 0 ? whole * elementBytes : Math.min(elementBytes - skipped, count - done);
            if (whole > 0) {
                read(source, at + done, array, element, whole);
            } else {
                System.arraycopy(source, at + done, carry, skipped, length);
                if (skipped + length == elementBytes) {
                    read(carry, 0, array, element, 1);
                }
            }
            done += length;
        }
    }

    public Object read(byte[] source, int at, int byteCount) {
        int count = byteCount / elementBytes;
        Object array = newArray(count);
        read(source, at, array, 0, count);
        return array;
    }

    /** Decodes {@code count} elements from byte {@code at} into {@code array}, starting with element {@code from}. */
    public void read(byte[] source, int at, Object array, int from, int count) {
        ByteBuffer bytes = ByteBuffer.wrap(source, at, count * elementBytes).order(ByteOrder.LITTLE_ENDIAN);
        switch (this) {
            case DOUBLES -> bytes.asDoubleBuffer().get((double[]) array, from, count);
            case INTS -> bytes.asIntBuffer().get((int[]) array, from, count);
            case LONGS -> bytes.asLongBuffer().get((long[]) array, from, count);
            case BYTES -> bytes.get((byte[]) array, from, count);
            case FLOATS -> bytes.asFloatBuffer().get((float[]) array, from, count);
            case SHORTS -> bytes.asShortBuffer().get((short[]) array, from, count);
            case CHARS -> bytes.asCharBuffer().get((char[]) array, from, count);
            case BOOLEANS -> {
                for (int i = 0; i < count; i++) {
                    ((boolean[]) array)[from + i] = source[at + i] != 0;
                }
            }
        }
    }
}
