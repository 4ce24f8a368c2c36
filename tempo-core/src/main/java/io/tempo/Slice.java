package io.tempo;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.value.PrimitiveArray;
import java.lang.reflect.Array;

/**
 * A part of a primitive array, such as a row or a column of a matrix that is stored in one array. It is a view and not
 * a copy. Pass it to {@link Chare#sendSlice}, {@link Chare#receiveSlice}, {@link Member#alltoallInto} or an in-place
 * collective. A slice itself cannot be sent or saved.
 *
 * @param <A> the type of the array, such as {@code double[]}
 */
@SuppressWarnings("UnusedTypeParameter") // The calls that take a slice check it against their tag's type.
public final class Slice<A> {
    private final Region region;

    private Slice(Region region) {
        this.region = region;
    }

    /**
     * Returns {@code length} consecutive elements, from the one at {@code offset}.
     *
     * @throws IllegalArgumentException if {@code array} is no primitive array, or does not have all those elements
     */
    public static <A> Slice<A> of(A array, int offset, int length) {
        PrimitiveArray kind = PrimitiveArray.require(array, "Slice.of");
        int arrayLength = Array.getLength(array);
        if (offset < 0 || length < 0 || length > arrayLength - offset) {
            throw new IllegalArgumentException("A slice of " + length + " elements from offset " + offset
                    + " is out of range for a " + kind.describe(arrayLength) + ".");
        }
        return new Slice<>(Region.ofRange(array, offset, length));
    }

    /**
     * Returns {@code blocks} runs of {@code blockLength} elements. Run {@code i} begins at {@code offset + i * stride}.
     * For example, column {@code c} of a matrix that is stored row by row is {@code strided(matrix, c, rows, 1,
     * columns)}.
     *
     * @throws IllegalArgumentException if {@code array} is no primitive array, does not have all those elements, or the
     *     runs overlap or go backwards
     */
    public static <A> Slice<A> strided(A array, int offset, int blocks, int blockLength, int stride) {
        PrimitiveArray kind = PrimitiveArray.require(array, "Slice.strided");
        int arrayLength = Array.getLength(array);
        if (blocks > 1 && stride < blockLength) {
            throw new IllegalArgumentException("The stride of a slice must be at least its block length, " + blockLength
                    + ", and is " + stride + ".");
        }
        long span = blocks == 0 || blockLength == 0 ? 0 : (blocks - 1L) * stride + blockLength;
        if (offset < 0 || blocks < 0 || blockLength < 0 || span > arrayLength - offset) {
            throw new IllegalArgumentException("A slice of " + blocks + " blocks of " + blockLength + " elements, "
                    + stride + " apart from offset " + offset + ", is out of range for a " + kind.describe(arrayLength)
                    + ".");
        }
        return new Slice<>(Region.ofBlocks(array, offset, blocks * blockLength, blockLength, stride));
    }

    /** Returns the number of elements in the slice. */
    public int length() {
        return region.length();
    }

    @Override
    public String toString() {
        return "a slice that holds a " + region.shape().describe();
    }
}
