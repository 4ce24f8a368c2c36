package io.tempo.internal.shared.handle;

import org.jspecify.annotations.Nullable;

/** One node's shared values, as a handle sees them. Any thread may call it. */
public interface SharedStore {
    /** Tells whether the calling thread runs or drives a chare of this node. */
    boolean isOfCaller();

    /** Returns the value if this node has it, without waiting. */
    SharedCopy.@Nullable Contents peek(SharedRef value);

    /** Blocks until this node has fetched the value. The result is empty if the copy has been dropped meanwhile. */
    SharedCopy await(SharedRef value);

    void release(SharedRef value);
}
