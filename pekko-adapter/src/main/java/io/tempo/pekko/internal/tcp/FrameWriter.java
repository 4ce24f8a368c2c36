package io.tempo.pekko.internal.tcp;

import io.tempo.pekko.internal.wire.Heartbeat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Queues the frames for one peer and writes them to its socket. Any thread may add frames, and one at a time may write.
 * Short frames are gathered in the writer's own buffer. A long one in a direct buffer is written from where it is.
 */
final class FrameWriter {
    /**
     * Frames beyond this limit are dropped. It is far more than a link sends without an acknowledgement, so only
     * resends to a stalled peer reach it.
     */
    private static final long MAX_QUEUED_BYTES = 64L << 20;

    private static final int BUFFER_BYTES = 32 << 10;

    /** Copying a frame of up to this size costs less than a system call with two buffers. */
    private static final int MOST_COPIED_BYTES = 12 << 10;

    private static final int NO_HEARTBEAT = -1;

    private final Queue<ByteBuffer> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);

    /** The heartbeat to send next. It is not in the queue, so that sending one allocates nothing. */
    private final AtomicInteger heartbeat = new AtomicInteger(NO_HEARTBEAT);

    /** The heartbeats that are reports, of which several can be due at once. */
    private final Queue<Integer> reports = new ConcurrentLinkedQueue<>();

    /** What is unsent of a frame that follows the bytes in the buffer. */
    private @Nullable ByteBuffer rest;

    /** Whether the stream has taken all that it was given, and has no bytes of its own left to write. */
    private boolean isFlushed = true;

    private @Nullable SocketStream target;

    /** The frame lies between the buffer's start and its limit. */
    void add(ByteBuffer frame) {
        if (queuedBytes.get() < MAX_QUEUED_BYTES) {
            queue.add(frame);
            queuedBytes.addAndGet(frame.limit());
        }
    }

    /** A {@link Heartbeat} that is not a report replaces an unsent one. */
    void addHeartbeat(int next) {
        if (!Heartbeat.isReport(next)) {
            heartbeat.set(next);
        } else if (!reports.contains(next)) {
            reports.add(next);
        }
    }

    boolean hasQueued() {
        return !queue.isEmpty() || heartbeat.get() != NO_HEARTBEAT || !reports.isEmpty();
    }

    /**
     * Writes as much as the socket accepts, and tells whether everything is written. On a new connection, it drops what
     * it had begun to write to the old one, so that the stream begins with a whole frame.
     */
    @SuppressWarnings("ReferenceEquality")
    boolean writeTo(SocketStream stream) throws IOException {
        if (stream != target) {
            target = stream;
            rest = null;
            isFlushed = true;
        }
        while (!isFlushed || refill()) {
            isFlushed = false;
            boolean hasDirectRest = rest != null && rest.isDirect();
            if (!stream.write(buffer, hasDirectRest ? rest : null)) {
                return false;
            }
            isFlushed = true;
            rest = hasDirectRest ? null : rest;
        }
        return true;
    }

    private boolean refill() {
        buffer.clear();
        if (rest != null) {
            copyFromRest(rest);
        }
        if (rest == null && buffer.remaining() >= Integer.BYTES && heartbeat.get() != NO_HEARTBEAT) {
            buffer.putInt(~heartbeat.getAndSet(NO_HEARTBEAT));
        }
        while (rest == null && buffer.remaining() >= Integer.BYTES && !reports.isEmpty()) {
            buffer.putInt(~reports.remove());
        }
        while (rest == null && buffer.remaining() >= Integer.BYTES && !queue.isEmpty()) {
            ByteBuffer frame = queue.remove();
            int length = frame.limit();
            queuedBytes.addAndGet(-length);
            if (length <= Math.min(MOST_COPIED_BYTES, buffer.remaining() - Integer.BYTES)) {
                buffer.putInt(length).put(buffer.position(), frame, 0, length).position(buffer.position() + length);
            } else {
                takeLong(frame);
            }
        }
        return buffer.flip().hasRemaining();
    }

    private void takeLong(ByteBuffer frame) {
        try {
            rest = frame.duplicate().rewind();
        } catch (OutOfMemoryError frameIsLost) {
            return;
        }
        buffer.putInt(frame.limit());
        if (!frame.isDirect()) {
            copyFromRest(rest);
        }
    }

    /** The JDK would copy a heap buffer too, into a direct one that each thread then keeps. */
    private void copyFromRest(ByteBuffer frame) {
        int count = Math.min(buffer.remaining(), frame.remaining());
        buffer.put(buffer.position(), frame, frame.position(), count).position(buffer.position() + count);
        rest = frame.position(frame.position() + count).hasRemaining() ? frame : null;
    }
}
