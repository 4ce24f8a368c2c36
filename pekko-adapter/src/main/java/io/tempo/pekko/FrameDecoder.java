package io.tempo.pekko;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Cuts a direct connection's bytes into frames. Each is a length and then that many bytes. */
final class FrameDecoder {
    static final int MAX_FRAME_BYTES = 128 * 1024;

    /** A length that no bytes follow. It only shows that the connection works. */
    static final int HEARTBEAT = -1;

    /** Takes the place of a heartbeat while the sender's heap is full. */
    static final int HEAP_FULL = -2;

    private final Runnable onHeapFull;
    private volatile boolean isSenderHeapFull;

    /** What is still to come of a frame that the heap had no room for. */
    private int bytesToSkip;

    private byte @Nullable [] frame;
    private int filled;

    /** Takes every frame of the full length in turn, since fresh memory costs more than the copy. */
    private byte[] full = {};

    /** {@code onHeapFull} runs for each frame that is dropped for lack of heap. */
    FrameDecoder(Runnable onHeapFull) {
        this.onHeapFull = onHeapFull;
    }

    boolean isSenderHeapFull() {
        return isSenderHeapFull;
    }

    /** Takes all of {@code bytes} but the start of a length, and lends each frame that is now whole to the sink. */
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

    /** Forgets a frame that will not be finished. */
    void reset() {
        bytesToSkip = 0;
        frame = null;
    }
}
