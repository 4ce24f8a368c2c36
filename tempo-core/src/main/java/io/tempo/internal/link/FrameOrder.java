package io.tempo.internal.link;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Puts the numbered frames from one peer in order, and passes each on once. One thread at a time may give it frames.
 */
final class FrameOrder {
    static final long NO_GAP = -1;

    private final PacketAssembler packets;
    private final ArrayAssembler arrays;
    private final NavigableMap<Long, EarlyFrame> early = new TreeMap<>();
    private long reportedGap = NO_GAP;
    private volatile long arrived;
    private volatile long delivered;
    private volatile boolean isClosed;

    private record EarlyFrame(boolean isChunk, ByteBuffer payload) {}

    FrameOrder(PacketAssembler packets, ArrayAssembler arrays) {
        this.packets = packets;
        this.arrays = arrays;
    }

    /** Takes a frame whose payload is the buffer's remaining bytes. The buffer is not kept. */
    void take(long number, boolean isChunk, ByteBuffer payload) {
        if (number == arrived) {
            deliver(isChunk, payload);
            while (!isClosed && !early.isEmpty() && early.firstKey() == arrived) {
                EarlyFrame next = requireNonNull(early.remove(arrived));
                deliver(next.isChunk, next.payload);
            }
        } else if (number > arrived) {
            try {
                ByteBuffer copy = ByteBuffer.allocate(payload.remaining()).order(payload.order());
                early.put(number, new EarlyFrame(isChunk, copy.put(payload).flip()));
            } catch (OutOfMemoryError e) {
                // It will be asked for again, like any lost frame.
            }
        }
    }

    private void deliver(boolean isChunk, ByteBuffer payload) {
        long count = arrived + 1;
        arrived = count;
        if (isChunk) {
            arrays.take(payload);
        } else {
            packets.take(payload);
        }
        delivered = count;
    }

    /** Returns the end of a gap that the peer has not yet been told of, or {@link #NO_GAP}. */
    long takeNewGap() {
        if (early.isEmpty() || reportedGap == arrived) {
            return NO_GAP;
        }
        reportedGap = arrived;
        return early.firstKey();
    }

    /** Returns the number up to which frames are missing, given that the peer has sent {@code sent} frames. */
    long endOfGap(long sent) {
        return early.isEmpty() ? sent : early.firstKey();
    }

    /** Returns the count of frames that have come in order, including one that is being delivered. */
    long arrived() {
        return arrived;
    }

    long delivered() {
        return delivered;
    }

    /** Any thread may call it. */
    void close() {
        isClosed = true;
        arrays.close();
    }
}
