package io.tempo.pekko;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The frames that wait to go to one peer. Any thread may add; one at a time may write. */
final class FrameWriter {
    /** Well above what the link has in flight, so that only its resends to a stalled peer are dropped. */
    private static final long MAX_QUEUED_BYTES = 64L << 20;

    private static final byte[] HEARTBEAT = new byte[0];

    private final Queue<byte[]> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(FrameDecoder.MAX_FRAME_BYTES + Integer.BYTES);
    private @Nullable SocketChannel target;

    void add(byte[] frame) {
        if (queuedBytes.get() < MAX_QUEUED_BYTES) {
            queuedBytes.addAndGet(frame.length);
            queue.add(frame);
        }
    }

    void addHeartbeat() {
        if (queue.isEmpty()) {
            queue.add(HEARTBEAT);
        }
    }

    boolean hasQueued() {
        return !queue.isEmpty();
    }

    /** Writes what the socket takes, and tells whether that was all. A new connection starts at a whole frame. */
    @SuppressWarnings("ReferenceEquality")
    boolean writeTo(SocketChannel channel) throws IOException {
        if (channel != target) {
            target = channel;
            buffer.limit(0);
        }
        while (buffer.hasRemaining() || refill()) {
            channel.write(buffer);
            if (buffer.hasRemaining()) {
                return false;
            }
        }
        return true;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean refill() {
        buffer.clear();
        for (byte[] frame = queue.peek();
                frame != null && Integer.BYTES + frame.length <= buffer.remaining();
                frame = queue.peek()) {
            queue.remove();
            queuedBytes.addAndGet(-frame.length);
            buffer.putInt(frame == HEARTBEAT ? FrameDecoder.HEARTBEAT : frame.length)
                    .put(frame);
        }
        return buffer.flip().hasRemaining();
    }
}
