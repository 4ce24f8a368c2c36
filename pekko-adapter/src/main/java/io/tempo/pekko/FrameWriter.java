package io.tempo.pekko;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The frames that wait to go to one peer. Any thread may add; one at a time may write. */
final class FrameWriter {
    /** Well above what the link has in flight, so that only its resends to a stalled peer are dropped. */
    private static final long MAX_QUEUED_BYTES = 64L << 20;

    private static final int NO_HEARTBEAT = 0;

    private final Queue<byte[]> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(FrameDecoder.MAX_FRAME_BYTES + Integer.BYTES);

    /** It is kept apart from the queue, so that sending one needs no heap. */
    private final AtomicInteger heartbeat = new AtomicInteger(NO_HEARTBEAT);

    private @Nullable SocketChannel target;

    void add(byte[] frame) {
        if (queuedBytes.get() < MAX_QUEUED_BYTES) {
            queue.add(frame);
            queuedBytes.addAndGet(frame.length);
        }
    }

    /** Takes {@link FrameDecoder#HEARTBEAT} or {@link FrameDecoder#HEAP_FULL}, in place of one that has not left yet. */
    void addHeartbeat(int kind) {
        heartbeat.set(kind);
    }

    boolean hasQueued() {
        return !queue.isEmpty() || heartbeat.get() != NO_HEARTBEAT;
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

    private boolean refill() {
        buffer.clear();
        if (heartbeat.get() != NO_HEARTBEAT) {
            buffer.putInt(heartbeat.getAndSet(NO_HEARTBEAT));
        }
        for (byte[] frame = queue.peek();
                frame != null && Integer.BYTES + frame.length <= buffer.remaining();
                frame = queue.peek()) {
            queue.remove();
            queuedBytes.addAndGet(-frame.length);
            buffer.putInt(frame.length).put(frame);
        }
        return buffer.flip().hasRemaining();
    }
}
