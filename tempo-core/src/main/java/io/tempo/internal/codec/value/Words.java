package io.tempo.internal.codec.value;

import org.jspecify.annotations.Nullable;

/** The forms of value whose numbers can be passed between cores as 64-bit words, with no object. */
public enum Words {
    DOUBLE(PrimitiveArray.DOUBLES, true),
    LONG(PrimitiveArray.LONGS, true),
    INT(PrimitiveArray.INTS, true),
    DOUBLES(PrimitiveArray.DOUBLES, false),
    LONGS(PrimitiveArray.LONGS, false),
    INTS(PrimitiveArray.INTS, false);

    private static final Words[] BY_CODE = values();

    private final PrimitiveArray kind;
    private final boolean isBoxed;

    Words(PrimitiveArray kind, boolean isBoxed) {
        this.kind = kind;
        this.isBoxed = isBoxed;
    }

    /** Returns null if the value has none of these forms. */
    public static @Nullable Words formOf(@Nullable Object value) {
        if (value instanceof Number) {
            return value instanceof Double
                    ? DOUBLE
                    : value instanceof Integer ? INT : value instanceof Long ? LONG : null;
        }
        return value instanceof double[]
                ? DOUBLES
                : value instanceof int[] ? INTS : value instanceof long[] ? LONGS : null;
    }

    public static Words withCode(int code) {
        return BY_CODE[code];
    }

    @SuppressWarnings("EnumOrdinal") // It never leaves this JVM.
    public int code() {
        return ordinal();
    }

    public PrimitiveArray kind() {
        return kind;
    }

    /** Tells whether it is one boxed number, and not an array. */
    public boolean isBoxed() {
        return isBoxed;
    }

    public long get(Object value, int index) {
        return switch (this) {
            case DOUBLE -> Double.doubleToRawLongBits((Double) value);
            case LONG -> (Long) value;
            case INT -> (Integer) value;
            case DOUBLES -> Double.doubleToRawLongBits(((double[]) value)[index]);
            case LONGS -> ((long[]) value)[index];
            case INTS -> ((int[]) value)[index];
        };
    }

    public Object box(long word) {
        if (kind == PrimitiveArray.DOUBLES) {
            return Double.longBitsToDouble(word);
        }
        return kind == PrimitiveArray.LONGS ? (Object) word : (Object) (int) word;
    }

    public Object newArray(int length) {
        if (kind == PrimitiveArray.DOUBLES) {
            return new double[length];
        }
        return kind == PrimitiveArray.LONGS ? new long[length] : new int[length];
    }

    public void set(Object array, int index, long word) {
        if (kind == PrimitiveArray.DOUBLES) {
            ((double[]) array)[index] = Double.longBitsToDouble(word);
        } else if (kind == PrimitiveArray.LONGS) {
            ((long[]) array)[index] = word;
        } else {
            ((int[]) array)[index] = (int) word;
        }
    }
}
