package io.tempo.internal.cluster;

import io.tempo.internal.bulk.IncomingArray;
import io.tempo.internal.link.Oversized;
import org.jspecify.annotations.Nullable;

/** Handles the packets of one {@link PacketType}, in the order in which each peer sent them. It must not block. */
public interface PacketHandler {
    /**
     * If the packet ends in elements, {@code array} holds them, or is {@link IncomingArray#IN_PLACE} if they went into a
     * receiver's array.
     */
    void handle(int peer, byte[][] parts, @Nullable Object array);

    /** Lets the elements of a packet that is still arriving claim their receiver's array, if it has posted one. */
    default void offer(byte[][] parts, IncomingArray array) {}

    /**
     * Reports a packet that did not fit into the heap to whoever waits for it. The packet's long parts may be empty.
     *
     * @return false if what is left of the packet does not say who waits for it
     */
    boolean handleOversized(byte[][] parts, Oversized packet);
}
