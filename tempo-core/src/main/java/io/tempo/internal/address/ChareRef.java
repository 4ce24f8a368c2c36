package io.tempo.internal.address;

import io.tempo.ChareProxy;
import org.jspecify.annotations.Nullable;

/**
 * The address of one chare.
 *
 * @param index its place in the collection that it was created in, or 0
 * @param context which of the chare's addresses this is, like a communicator's context in MPI. A chare starts with
 *     {@link #OWN_CONTEXT}, and each split adds one.
 * @param node where it was created: a hint for routing, and no part of its identity
 */
public record ChareRef(Id id, int index, long context, int node) implements Ref, ChareProxy {
    public static final long OWN_CONTEXT = 0;

    /**
     * Returns the companion of a context, for messages that the program must not see. The lower 32 bits of a context
     * hold an index, which is never negative, so their top bit is free to mark it.
     */
    public static long hidden(long context) {
        return context | 1L << (Integer.SIZE - 1);
    }

    public ChareRef inContext(long other) {
        return other == context ? this : new ChareRef(id, index, other, node);
    }

    /** Names the chare for a sentence, as in "member 2 of array#1". */
    public String describe() {
        return id.kind().isCollection() ? "member " + index + " of " + id : id.toString();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof ChareRef ref && index == ref.index && context == ref.context && id.equals(ref.id));
    }

    @Override
    public int hashCode() {
        return (id.hashCode() * 31 + Long.hashCode(context)) * 1_000_003 + index;
    }

    @Override
    public String toString() {
        return id.kind().isCollection() ? id + "[" + index + "]" : id.toString();
    }
}
