package io.tempo.pekko.internal.tcp;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Splits the bytes of a direct connection into frames. Each frame is a length followed by that many bytes. */
final class FrameDecoder {
    static final int MAX_FRAME_BYTES = 128 * 1024;

    /** A heartbeat is this value in place of a length, with no bytes after it. */
    static final int HEARTBEAT = -1;

    /** Sent in place of {@link #HEARTBEAT} while the sender's heap is full. */
    static final int HEAP_FULL = -2;

    private final Runnable onHeapFull;
    private volatile boolean isSenderHeapFull;

    /** The remaining bytes of a frame that is being dropped because the heap had no room for it. */
    private int bytesToSkip;

    private byte @Nullable [] frame;
    private int filled;

    /** Reused for every frame of the maximum length, since allocating such an array costs more than copying it. */
    private byte[] full = {};

    /** {@code onHeapFull} runs for each frame that is dropped for lack of heap. */
    FrameDecoder(Runnable onHeapFull) {
        this.onHeapFull = onHeapFull;
    }

    boolean isSenderHeapFull() {
        return isSenderHeapFull;
    }

    /**
     * Passes each complete frame to the sink, which must not keep the array. It consumes all of {@code bytes}, except
     * for an incomplete length at the end.
     */
    void decode(ByteBuffer bytes, Consumer<byte[]> sink) throws ProtocolException {
        while (frame != null || skip(bytes).remaining() >= Integer.BYTES) {
            if (frame == null) {
                int length = bytes.getInt();
                if (length == HEARTBEAT || length == HEAP_FULL) {
                    isSenderHeapFull = length == HEAP_FULL;
                    continue;
                }
                if (length < 0 || length > MAX_FRAME_BYTES) {
                    throw new ProtocolException("A frame cannot have " + length + " bytes.");
                }
                try {
                    frame = arrayFor(length);
                } catch (OutOfMemoryError e) {
                    bytesToSkip = length;
                    onHeapFull.run();
                    continue;
                }
                filled = 0;
            }
            byte[] current = frame;
            int count = Math.min(bytes.remaining(), current.length - filled);
            bytes.get(current, filled, count);
            filled += count;
            if (filled < current.length) {
                return;
            }
            frame = null;
            sink.accept(current);
        }
    }

    private byte[] arrayFor(int length) {
        if (length == MAX_FRAME_BYTES && full.length == 0) {
            full = new byte[length];
        }
        return length == MAX_FRAME_BYTES ? full : new byte[length];
    }

    private ByteBuffer skip(ByteBuffer bytes) {
        int count = Math.min(bytesToSkip, bytes.remaining());
        bytesToSkip -= count;
        return bytes.position(bytes.position() + count);
    }

    /** Discards the incomplete frame of a connection that has ended. */
    void reset() {
        bytesToSkip = 0;
        frame = null;
    }
}
