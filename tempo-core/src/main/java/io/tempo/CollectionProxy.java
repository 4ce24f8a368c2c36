package io.tempo;

/**
 * The address of a collection, which iterates over its members in index order. Do not implement this interface: it will
 * gain methods.
 */
public interface CollectionProxy extends TempoProxy, Iterable<ChareProxy> {
    /** Returns the number of members. */
    int size();

    /**
     * Returns a member's address.
     *
     * @throws IllegalArgumentException if there is no such index
     */
    ChareProxy at(int index);

    /** Returns the index of {@code chare}, or -1 if it is not a member. */
    int indexOf(ChareProxy chare);
}
