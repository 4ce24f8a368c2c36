package io.tempo.internal.codec;

import io.tempo.internal.codec.value.PrimitiveArray;

/** The numbers that stand for classes in checkpoints. None may ever change. Kryo's own take 0 to 8. */
final class StoredIds {
    static final int LAMBDA = 17;
    static final int PROXY = 18;
    static final int RANDOM_GENERATOR = 19;

    /** The types of a {@link StreamCodec.Form} follow from here, in the order of its list. */
    static final int FIRST_OF_FORM = 64;

    private StoredIds() {}

    static int of(PrimitiveArray kind) {
        return switch (kind) {
            case DOUBLES -> 9;
            case INTS -> 10;
            case LONGS -> 11;
            case BYTES -> 12;
            case FLOATS -> 13;
            case SHORTS -> 14;
            case CHARS -> 15;
            case BOOLEANS -> 16;
        };
    }
}
