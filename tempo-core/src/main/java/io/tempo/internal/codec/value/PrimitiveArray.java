package io.tempo.internal.codec.value;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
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

    private static final PrimitiveArray[] BY_CODE = values();

    /** Up to this many elements, a loop is faster than a bulk copy through a view of the buffer. */
    private static final int FEW_ELEMENTS = 4;

    private final Class<?> element;
    private final int elementBytes;

    PrimitiveArray(Class<?> element, int elementBytes) {
        this.element = element;
        this.elementBytes = elementBytes;
    }

    /** Returns the kind of {@code value}, or null if it is no primitive array. */
    public static @Nullable PrimitiveArray of(Object value) {
        return withElement(value.getClass().getComponentType());
    }

    /** Returns the kind whose elements have this type, or null if there is none. */
    public static @Nullable PrimitiveArray withElement(@Nullable Class<?> element) {
        for (int code = 0; element != null && code < BY_CODE.length; code++) {
            if (BY_CODE[code].element == element) {
                return BY_CODE[code];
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
        return BY_CODE[code];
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

    public Class<?> elementType() {
        return element;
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
        byte[] encoded = new byte[count * elementBytes];
        write(array, from, count, encoded, 0);
        return encoded;
    }

    public Object decode(byte[] encoded) {
        return read(encoded, 0, encoded.length);
    }

    public void write(Object array, int from, int count, byte[] target, int at) {
        put(ByteBuffer.wrap(target, at, count * elementBytes).order(ByteOrder.LITTLE_ENDIAN), array, from, count);
    }

    /** Writes elements at the position of a little-endian buffer, and moves the position past them. */
    public void put(ByteBuffer target, Object array, int from, int count) {
        if (count <= FEW_ELEMENTS || this == BOOLEANS) {
            for (int index = from; index < from + count; index++) {
                putOne(target, array, index);
            }
            return;
        }
        int end = target.position() + count * elementBytes;
        switch (this) {
            case DOUBLES -> target.asDoubleBuffer().put((double[]) array, from, count);
            case INTS -> target.asIntBuffer().put((int[]) array, from, count);
            case LONGS -> target.asLongBuffer().put((long[]) array, from, count);
            case FLOATS -> target.asFloatBuffer().put((float[]) array, from, count);
            case SHORTS -> target.asShortBuffer().put((short[]) array, from, count);
            case CHARS -> target.asCharBuffer().put((char[]) array, from, count);
            default -> target.put((byte[]) array, from, count);
        }
        target.position(end);
    }

    private void putOne(ByteBuffer target, Object array, int index) {
        switch (this) {
            case DOUBLES -> target.putDouble(((double[]) array)[index]);
            case INTS -> target.putInt(((int[]) array)[index]);
            case LONGS -> target.putLong(((long[]) array)[index]);
            case BYTES -> target.put(((byte[]) array)[index]);
            case FLOATS -> target.putFloat(((float[]) array)[index]);
            case SHORTS -> target.putShort(((short[]) array)[index]);
            case CHARS -> target.putChar(((char[]) array)[index]);
            case BOOLEANS -> target.put((byte) (((boolean[]) array)[index] ? 1 : 0));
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
        get(ByteBuffer.wrap(source, at, count * elementBytes).order(ByteOrder.LITTLE_ENDIAN), array, from, count);
    }

    /** The reverse of {@link #put}. */
    public void get(ByteBuffer source, Object array, int from, int count) {
        if (count <= FEW_ELEMENTS || this == BOOLEANS) {
            for (int index = from; index < from + count; index++) {
                getOne(source, array, index);
            }
            return;
        }
        int end = source.position() + count * elementBytes;
        switch (this) {
            case DOUBLES -> source.asDoubleBuffer().get((double[]) array, from, count);
            case INTS -> source.asIntBuffer().get((int[]) array, from, count);
            case LONGS -> source.asLongBuffer().get((long[]) array, from, count);
            case FLOATS -> source.asFloatBuffer().get((float[]) array, from, count);
            case SHORTS -> source.asShortBuffer().get((short[]) array, from, count);
            case CHARS -> source.asCharBuffer().get((char[]) array, from, count);
            default -> source.get((byte[]) array, from, count);
        }
        source.position(end);
    }

    private void getOne(ByteBuffer source, Object array, int index) {
        switch (this) {
            case DOUBLES -> ((double[]) array)[index] = source.getDouble();
            case INTS -> ((int[]) array)[index] = source.getInt();
            case LONGS -> ((long[]) array)[index] = source.getLong();
            case BYTES -> ((byte[]) array)[index] = source.get();
            case FLOATS -> ((float[]) array)[index] = source.getFloat();
            case SHORTS -> ((short[]) array)[index] = source.getShort();
            case CHARS -> ((char[]) array)[index] = source.getChar();
            case BOOLEANS -> ((boolean[]) array)[index] = source.get() != 0;
        }
    }
}
