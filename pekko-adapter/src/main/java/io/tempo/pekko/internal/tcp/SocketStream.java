package io.tempo.pekko.internal.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one direct connection, plain or under TLS. No method blocks. One thread may read while another writes.
 */
interface SocketStream {

    /** Advances the handshake of the stream's own protocol, and tells whether it is done. */
    boolean shakeHands() throws IOException;

    /** Reads what has arrived and fits, and returns its length. Throws if the connection has ended. */
    int read(ByteBuffer target) throws IOException;

    /** Tells whether a read would return bytes that have already left the socket, and so wake no selector. */
    boolean hasBufferedInput();

    /** Writes as much as the socket accepts of both buffers, and tells whether all is written. */
    boolean write(ByteBuffer first, @Nullable ByteBuffer second) throws IOException;
}
