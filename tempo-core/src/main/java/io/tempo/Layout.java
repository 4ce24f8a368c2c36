package io.tempo;

import io.tempo.internal.layout.Cyclic;
import io.tempo.internal.layout.Ranges;
import java.io.Serializable;

/**
 * How the elements of one distributed array are divided among owners. Each owner keeps its elements, in order, in a
 * local array, and may have none. Layouts are immutable and can be sent. An owner or an offset that is out of range
 * causes an {@link IllegalArgumentException}. Do not implement this interface: it will gain methods.
 */
public interface Layout extends Serializable {
    /** Gives each owner one range. The first {@code length % owners} owners have one element more than the rest. */
    static Layout block(long length, int owners) {
        return Ranges.even(length, owners);
    }

    /** Deals out blocks of {@code blockLength} elements to the owners in turn. The last block may be short. */
    static Layout blockCyclic(long length, int owners, long blockLength) {
        return new Cyclic(length, owners, blockLength);
    }

    /** Gives each owner one range, of the length given for it. */
    static Layout counts(long... counts) {
        return Ranges.of(counts);
    }

    /** Returns the number of elements in all. */
    long length();

    /** Returns the number of owners. */
    int owners();

    /** Returns the number of an owner's elements. */
    long count(int owner);

    /** Returns the offset in the whole array of an owner's element. */
    long globalOffset(int owner, long localOffset);

    /** Returns the owner of an element. */
    int ownerOf(long globalOffset);

    /** Returns the offset of an element in its owner's array. */
    long localOffset(long globalOffset);
}
