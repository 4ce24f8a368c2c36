package io.tempo;

import org.jspecify.annotations.Nullable;

/**
 * A handle on a read-only value of which each node holds at most one copy. {@link Chare#share} makes one. A handle is small and
 * immutable, and equal to its copies: send it, capture it, or keep it in a state. A checkpoint holds the value once, however many
 * handles on it the states and unread messages have. Any thread may call these methods. Do not implement this interface: it
 * will gain methods.
 *
 * @param <T> the value
 */
public interface Shared<T extends @Nullable Object> {
    /**
     * Returns this node's copy, which nobody may change. The first call on a node blocks while the value is fetched, and later
     * ones cost about as much as reading a field.
     *
     * @throws IllegalStateException if the value has been released, or the job is closed
     * @throws TempoException if the value cannot be rebuilt on this node, or was lost with all the nodes that held it
     */
    T get();

    /**
     * Frees the value on all nodes, and blocks until {@link #get} throws on each of them. A second call does nothing. A value
     * that is never released lives until the job closes. A rollback undoes the releases since its checkpoint.
     */
    void release();
}
