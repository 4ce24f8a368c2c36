package io.tempo.internal.cluster;

import org.jspecify.annotations.Nullable;

/**
 * A message from one node's runtime to another's. It is a record that the codec can copy, with a handler in
 * {@link Rpc}.
 */
public interface ControlMessage {
    /**
     * Tells whether the message only inspects the job. Deadlock detection does not count such a message as in flight.
     * If it is sent to one node, it has no order with its sender's multicasts.
     */
    default boolean isObservation() {
        return false;
    }

    /**
     * Tells whether the message may overtake its sender's earlier multicasts. News of a fault must, since the fault may
     * be what holds them up. It is never relayed.
     */
    default boolean isUrgent() {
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
