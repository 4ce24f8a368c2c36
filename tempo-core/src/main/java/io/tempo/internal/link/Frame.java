package io.tempo.internal.link;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The layout of a frame. The header has the kind, the count of data frames that the sender has received, and a number
 * whose meaning depends on the kind. In a data frame the next bytes of the stream follow.
 */
final class Frame {
    static final int HEADER_BYTES = 1 + 2 * Long.BYTES;

    /** Carries data. Its number is its sequence number. */
    static final byte DATA = 0;

    /** Acknowledges frames. It also asks for a resend of the unacknowledged frames below its number. */
    static final byte ACK = 1;

    /** Asks for an {@link #ACK}. Its number is the count of data frames sent so far. */
    static final byte PROBE = 2;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Frame() {}

    static byte[] of(byte kind, long acknowledged, long number, int payloadBytes) {
        return label(new byte[HEADER_BYTES + payloadBytes], kind, acknowledged, number);
    }

    static byte[] label(byte[] frame, byte kind, long acknowledged, long number) {
        frame[0] = kind;
        LONGS.set(frame, 1, acknowledged);
        LONGS.set(frame, 1 + Long.BYTES, number);
        return frame;
    }

    static byte kind(byte[] frame) {
        return frame[0];
    }

    static long acknowledged(byte[] frame) {
        return (long) LONGS.get(frame, 1);
    }

    static long number(byte[] frame) {
        return (long) LONGS.get(frame, 1 + Long.BYTES);
    }
}
