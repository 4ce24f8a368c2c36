package io.tempo.internal.link;

import io.tempo.internal.bulk.IncomingArray;
import org.jspecify.annotations.Nullable;

/** Gets the packets that arrive on one link, in the order sent. */
interface PacketSink {
    /** {@code array} holds the elements that the packet ends in, if it has any. */
    void take(byte[][] parts, @Nullable Object array);

    /** Takes what is left of a packet that the heap had no room for. Its long parts are empty. */
    void takeOversized(byte[][] parts, long bytes);

    /** Lets the elements of a packet that is still arriving claim their receiver's array. */
    void offer(byte[][] parts, IncomingArray array);
}
