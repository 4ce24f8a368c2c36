package io.tempo.internal.cluster;

import org.jspecify.annotations.Nullable;

/**
 * A message from one node's runtime to another's. It is a record that the codec can copy, with a handler in
 * {@link Rpc}.
 */
public interface ControlMessage {
    /**
     * Tells whether the message only inspects the job. Deadlock detection does not count such a message as in flight.
     */
    default boolean isObservation() {
        return false;
    }

    /**
     * Returns what the receiver handles instead if this message does not fit into its heap. If that is null, the job
     * fails.
     */
    default @Nullable Fallback fallback() {
        return null;
    }

    /** A short record that travels with a long message, and says who waits for that message. */
    interface Fallback {}
}
