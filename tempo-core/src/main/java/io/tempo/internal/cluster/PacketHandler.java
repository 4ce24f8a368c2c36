package io.tempo.internal.cluster;

import io.tempo.internal.link.Oversized;
import org.jspecify.annotations.Nullable;

/** Handles the packets of one {@link PacketType}, in the order in which each peer sent them. It must not block. */
public interface PacketHandler {
    /** {@code array} is the primitive array that the packet ends in, if it was sent with one. */
    void handle(int peer, byte[][] parts, @Nullable Object array);

    /**
     * Reports a packet that did not fit into the heap to whoever waits for it. The packet's long parts may be empty.
     *
     * @return false if what is left of the packet does not say who waits for it
     */
    boolean handleOversized(byte[][] parts, Oversized packet);
}
