package io.tempo.pekko.internal.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Queues the frames for one peer and writes them to its socket. Any thread may add frames, and one at a time may write.
 */
final class FrameWriter {
    /**
     * Frames beyond this limit are dropped. It is far more than a link sends without an acknowledgement, so only
     * resends to a stalled peer reach it.
     */
    private static final long MAX_QUEUED_BYTES = 64L << 20;

    private static final int NO_HEARTBEAT = 0;

    private final Queue<byte[]> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(FrameDecoder.MAX_FRAME_BYTES + Integer.BYTES);

    /** The heartbeat to send next. It is not in the queue, so that sending one allocates nothing. */
    private final AtomicInteger heartbeat = new AtomicInteger(NO_HEARTBEAT);

    private @Nullable SocketChannel target;

    void add(byte[] frame) {
        if (queuedBytes.get() < MAX_QUEUED_BYTES) {
            queue.add(frame);
            queuedBytes.addAndGet(frame.length);
        }
    }

    /**
     * {@code kind} is {@link FrameDecoder#HEARTBEAT} or {@link FrameDecoder#HEAP_FULL}. It replaces an unsent
     * heartbeat.
     */
    void addHeartbeat(int kind) {
        heartbeat.set(kind);
    }

    boolean hasQueued() {
        return !queue.isEmpty() || heartbeat.get() != NO_HEARTBEAT;
    }

    /**
     * Writes as much as the socket accepts, and tells whether everything is written. On a new connection, it drops the
     * bytes that it had buffered for the old one, so that the stream begins with a whole frame.
     */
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
