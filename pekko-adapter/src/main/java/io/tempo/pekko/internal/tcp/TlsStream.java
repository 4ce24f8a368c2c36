package io.tempo.pekko.internal.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A connection under TLS. The writing half is guarded by this object's lock, since a read can have to write too. */
final class TlsStream implements SocketStream {
    private static final int RECORD_HEADER_BYTES = 5;

    /** How many records go to the socket, or come from it, in one system call. */
    private static final int RECORDS_AT_ONCE = 8;

    private static final ByteBuffer[] NOTHING = {ByteBuffer.allocate(0)};

    private final SocketChannel channel;
    private final TlsEngines engines;
    private final SSLEngine engine;
    private final int recordBytes;

    // Each of these holds its unread bytes from its position to its limit.
    private ByteBuffer encryptedIn;
    private ByteBuffer encryptedOut;
    private final ByteBuffer decrypted;

    private boolean isEstablished;

    TlsStream(SocketChannel channel, TlsEngines engines, boolean isClient) throws SSLException {
        this.channel = channel;
        this.engines = engines;
        engine = engines.newEngine(isClient);
        recordBytes = engine.getSession().getPacketBufferSize();
        // A stranger's connection gets only small buffers.
        encryptedIn = ByteBuffer.allocate(recordBytes).flip();
        encryptedOut = ByteBuffer.allocate(2 * recordBytes).flip();
        decrypted = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize())
                .flip();
        engine.beginHandshake();
    }

    @Override
    public boolean shakeHands() throws IOException {
        while (!isEstablished) {
            switch (engine.getHandshakeStatus()) {
                case NEED_TASK -> engine.getDelegatedTask().run();
                case NEED_WRAP -> {
                    if (!wrap(NOTHING) || !flush()) {
                        throw new SSLException("A new connection had no room for the handshake.");
                    }
                }
                case NEED_UNWRAP, NEED_UNWRAP_AGAIN -> {
                    if (!hasRecord() && !(fill() && hasRecord())) {
                        return false;
                    }
                    unwrapToOwnBuffer();
                }
                default -> establish();
            }
        }
        return true;
    }

    private synchronized void establish() throws SSLException {
        engines.verify(engine.getSession());
        encryptedIn = larger(encryptedIn);
        encryptedOut = larger(encryptedOut);
        isEstablished = true;
    }

    private ByteBuffer larger(ByteBuffer buffer) {
        return ByteBuffer.allocateDirect((RECORDS_AT_ONCE + 1) * recordBytes)
                .put(buffer)
                .flip();
    }

    private boolean hasRecord() throws SSLException {
        if (encryptedIn.remaining() < RECORD_HEADER_BYTES) {
            return false;
        }
        int bytes = RECORD_HEADER_BYTES
                + encryptedIn.getChar(encryptedIn.position() + RECORD_HEADER_BYTES - Character.BYTES);
        if (bytes > recordBytes) {
            throw new SSLException("A TLS record cannot have " + bytes + " bytes.");
        }
        return encryptedIn.remaining() >= bytes;
    }

    private boolean fill() throws IOException {
        int count;
        try {
            count = channel.read(encryptedIn.compact());
        } finally {
            encryptedIn.flip();
        }
        if (count < 0) {
            throw new EOFException("the connection was closed");
        }
        return count > 0;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        int start = target.position();
        if (!decrypted.hasRemaining() && !hasRecord()) {
            fill();
        }
        while (target.hasRemaining()) {
            if (decrypted.hasRemaining()) {
                int count = Math.min(decrypted.remaining(), target.remaining());
                target.put(target.position(), decrypted, decrypted.position(), count)
                        .position(target.position() + count);
                decrypted.position(decrypted.position() + count);
            } else if (!hasRecord()) {
                break;
            } else if (target.remaining() >= decrypted.capacity()) {
                unwrap(target);
            } else {
                unwrapToOwnBuffer();
            }
        }
        return target.position() - start;
    }

    private void unwrapToOwnBuffer() throws IOException {
        try {
            unwrap(decrypted.compact());
        } finally {
            decrypted.flip();
        }
    }

    private void unwrap(ByteBuffer target) throws IOException {
        SSLEngineResult result = checked(engine.unwrap(encryptedIn, target));
        if (isEstablished && result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_TASK) {
            engine.getDelegatedTask().run();
        }
        // The peer has changed its key, and the engine reads no more until it has answered. A write always leaves room
        // for the answer, which goes out with the next frame or heartbeat.
        if (isEstablished
                && engine.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_WRAP
                && !wrap(NOTHING)) {
            throw new SSLException("There is no room to answer the peer's change of keys.");
        }
    }

    private static SSLEngineResult checked(SSLEngineResult result) throws SSLException {
        if (result.getStatus() != SSLEngineResult.Status.OK) {
            throw new SSLException("The TLS engine cannot go on: " + result.getStatus());
        }
        return result;
    }

    @Override
    public boolean hasBufferedInput() {
        try {
            return decrypted.hasRemaining() || hasRecord();
        } catch (SSLException badRecord) {
            // The next read throws it.
            return true;
        }
    }

    @Override
    public synchronized boolean write(ByteBuffer first, @Nullable ByteBuffer second) throws IOException {
        ByteBuffer[] sources = second == null ? new ByteBuffer[] {first} : new ByteBuffer[] {first, second};
        ByteBuffer last = sources[sources.length - 1];
        while (flush()) {
            if (!last.hasRemaining()) {
                return true;
            }
            for (int record = 0; record < RECORDS_AT_ONCE && last.hasRemaining(); record++) {
                wrap(sources);
            }
        }
        return false;
    }

    /** Adds one record to the output, and returns false if there is no room for it. */
    private synchronized boolean wrap(ByteBuffer[] sources) throws SSLException {
        int start = encryptedOut.position();
        if (encryptedOut.capacity() - encryptedOut.limit() < recordBytes) {
            return false;
        }
        try {
            checked(engine.wrap(
                    sources, encryptedOut.position(encryptedOut.limit()).limit(encryptedOut.capacity())));
        } finally {
            encryptedOut.flip().position(start);
        }
        return true;
    }

    private synchronized boolean flush() throws IOException {
        if (encryptedOut.hasRemaining()) {
            channel.write(encryptedOut);
        }
        if (encryptedOut.hasRemaining()) {
            return false;
        }
        encryptedOut.clear().flip();
        return true;
    }
}
