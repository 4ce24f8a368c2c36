package io.tempo.pekko.internal.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A connection without TLS. */
record PlainStream(SocketChannel channel) implements SocketStream {
    @Override
    public boolean shakeHands() {
        return true;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        int count = channel.read(target);
        if (count < 0) {
            throw new EOFException("the connection was closed");
        }
        return count;
    }

    @Override
    public boolean hasBufferedInput() {
        return false;
    }

    @Override
    public boolean write(ByteBuffer first, @Nullable ByteBuffer second) throws IOException {
        if (second == null) {
            channel.write(first);
            return !first.hasRemaining();
        }
        channel.write(new ByteBuffer[] {first, second});
        return !second.hasRemaining();
    }
}
