package io.tempo.pekko.internal.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one peer's frames from whichever connection it has now. One thread at a time may use it. */
final class FrameReader {
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(FrameDecoder.MAX_FRAME_BYTES + Integer.BYTES);
    private final FrameDecoder decoder;
    private final Consumer<byte[]> sink;
    private @Nullable SocketChannel source;

    FrameReader(Consumer<byte[]> sink, Runnable onHeapFull) {
        this.sink = sink;
        decoder = new FrameDecoder(onHeapFull);
    }

    /** Any thread may call this. */
    boolean isSenderHeapFull() {
        return decoder.isSenderHeapFull();
    }

    /** Reads without blocking, and tells whether any bytes had arrived. */
    @SuppressWarnings("ReferenceEquality")
    boolean readFrom(SocketChannel channel) throws IOException {
        if (channel != source) {
            source = channel;
            buffer.clear();
            decoder.reset();
        }
        int count = channel.read(buffer);
        if (count < 0) {
            throw new EOFException("the connection was closed");
        }
        if (count > 0) {
            try {
                decoder.decode(buffer.flip(), sink);
            } finally {
                buffer.compact();
            }
        }
        return count > 0;
    }
}
