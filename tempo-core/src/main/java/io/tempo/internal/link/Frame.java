package io.tempo.internal.link;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The layout of a frame, which is little-endian. The header has the kind, the count of numbered frames that the sender
 * has received, and a number whose meaning depends on the kind.
 */
final class Frame {
    static final int HEADER_BYTES = 1 + 2 * Long.BYTES;

    /** Carries the next bytes of the stream of packets. Its number is its sequence number. */
    static final byte STREAM = 0;

    /**
     * Acknowledges frames. It also asks for a resend of the unacknowledged frames below its number. If it answers a
     * {@link #PROBE}, it has that frame's payload.
     */
    static final byte ACK = 1;

    /**
     * Asks for an {@link #ACK}. Its number is the count of numbered frames sent so far, and its payload is the count of
     * resent frames, as an int.
     */
    static final byte PROBE = 2;

    /** Carries a piece of an {@link OutgoingArray}. It is numbered in one sequence with {@link #STREAM} frames. */
    static final byte CHUNK = 3;

    /** Is added to the kind of a numbered frame that must be acknowledged at once. */
    static final byte WANTS_ACK = 0x10;

    private Frame() {}

    static ByteBuffer onHeap(int payloadBytes) {
        return ByteBuffer.allocate(HEADER_BYTES + payloadBytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Writes the header of a frame that begins at the buffer's start. */
    static ByteBuffer label(ByteBuffer frame, int kind, long acknowledged, long number) {
        return frame.put(0, (byte) kind).putLong(1, acknowledged).putLong(1 + Long.BYTES, number);
    }

    static int payloadBytes(ByteBuffer frame) {
        return frame.limit() - HEADER_BYTES;
    }
}
