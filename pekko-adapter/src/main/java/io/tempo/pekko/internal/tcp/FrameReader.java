package io.tempo.pekko.internal.tcp;

import io.tempo.pekko.internal.wire.Heartbeat;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Splits the bytes from one peer into frames. Each frame is a length followed by that many bytes. A negative length is
 * the complement of a {@link Heartbeat}, and has no bytes after it. One thread at a time may use a reader.
 *
 * <p>It does not read past the end of a long frame. So such a frame is never moved within the buffer, and the message
 * after it stays in the socket until its receiver has had the time to post an array.
 */
final class FrameReader {
    static final int MAX_FRAME_BYTES = 257 << 10;

    /** How much is read when the length of the next frame is not known. */
    private static final int SHORT_READ_BYTES = 20 << 10;

    private final Consumer<ByteBuffer> sink;
    private final IntConsumer heartbeats;

    /** It holds unread bytes from its start to its position. It grows when the first long frame comes. */
    private ByteBuffer buffer = ByteBuffer.allocateDirect(SHORT_READ_BYTES);

    /** The sink gets frames through this view of the buffer, which it may change. */
    private ByteBuffer view = buffer.duplicate();

    private @Nullable SocketStream source;
    private volatile boolean isSenderHeapFull;

    /** The sink must not keep the buffer. */
    FrameReader(Consumer<ByteBuffer> sink, IntConsumer heartbeats) {
        this.sink = sink;
        this.heartbeats = heartbeats;
    }

    /** Any thread may call this. */
    boolean isSenderHeapFull() {
        return isSenderHeapFull;
    }

    /** Reads without blocking, and tells whether any bytes had arrived. A new stream begins with a whole frame. */
    @SuppressWarnings("ReferenceEquality")
    boolean readFrom(SocketStream stream) throws IOException {
        if (stream != source) {
            source = stream;
            buffer.clear();
        }
        boolean hasRead = false;
        do {
            int wanted = bytesWanted();
            if (wanted > buffer.capacity()) {
                grow();
            }
            if (stream.read(buffer.limit(wanted)) > 0) {
                hasRead = true;
                if (buffer.position() >= Integer.BYTES && buffer.position() - Integer.BYTES >= lengthAt(0)) {
                    deliverFrames();
                }
            }
        } while (stream.hasBufferedInput());
        return hasRead;
    }

    /** Returns how far to fill the buffer: to the end of the first frame, and the length of the next. */
    private int bytesWanted() throws ProtocolException {
        int length = buffer.position() < Integer.BYTES ? 0 : lengthAt(0);
        return Math.max(buffer.position() + 1, Math.max(SHORT_READ_BYTES, 2 * Integer.BYTES + length));
    }

    private void grow() {
        ByteBuffer larger = ByteBuffer.allocateDirect(MAX_FRAME_BYTES + 2 * Integer.BYTES);
        view = larger.duplicate();
        buffer = larger.put(buffer.flip());
    }

    private int lengthAt(int index) throws ProtocolException {
        int length = buffer.getInt(index);
        if (length > MAX_FRAME_BYTES) {
            throw new ProtocolException("A frame cannot have " + length + " bytes.");
        }
        return length;
    }

    private void deliverFrames() throws ProtocolException {
        int end = buffer.position();
        int at = 0;
        try {
            while (end - at >= Integer.BYTES) {
                int length = lengthAt(at);
                int start = at + Integer.BYTES;
                if (length > end - start) {
                    break;
                }
                at = start + Math.max(0, length);
                if (length < 0) {
                    isSenderHeapFull = ~length == Heartbeat.HEAP_FULL;
                    heartbeats.accept(~length);
                } else {
                    sink.accept(view.limit(at).position(start));
                }
            }
        } finally {
            if (at == end) {
                buffer.clear();
            } else if (at > 0) {
                buffer.limit(end).position(at).compact();
            }
        }
    }
}
