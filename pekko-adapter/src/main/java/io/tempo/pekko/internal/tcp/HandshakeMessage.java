package io.tempo.pekko.internal.tcp;

import io.tempo.pekko.internal.config.Secret;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/**
 * The first bytes on a direct connection, in each direction. The signature covers both node indices and the number of
 * the connection attempt. So a recorded message cannot be replayed, sent back to its sender, or sent to another node.
 */
record HandshakeMessage(int from, int to, long attempt) {
    static final int BYTES = 2 * Integer.BYTES + Long.BYTES + Secret.SIGNATURE_BYTES;

    /**
     * Returns the first attempt after {@code last} that a node may use for another. The lower of two nodes has the odd
     * numbers and the higher one the even ones, so no two attempts of a pair are equal.
     */
    static HandshakeMessage firstAfter(long last, int from, int to) {
        HandshakeMessage next = new HandshakeMessage(from, to, last + 1);
        return next.isReply() ? new HandshakeMessage(from, to, last + 2) : next;
    }

    /** Tells whether the attempt is the receiver's. */
    boolean isReply() {
        return (attempt % 2 == 1) != (from < to);
    }

    HandshakeMessage reply() {
        return new HandshakeMessage(to, from, attempt);
    }

    ByteBuffer toSignedBytes(Secret secret) {
        ByteBuffer bytes = ByteBuffer.allocate(BYTES).putInt(from).putInt(to).putLong(attempt);
        return bytes.put(secret.sign("handshake", bytes.array())).flip();
    }

    /** Returns null unless {@code bytes} were signed with the secret. */
    static @Nullable HandshakeMessage fromSignedBytes(byte[] bytes, Secret secret) {
        ByteBuffer fields = ByteBuffer.wrap(bytes);
        HandshakeMessage claimed = new HandshakeMessage(fields.getInt(), fields.getInt(), fields.getLong());
        return MessageDigest.isEqual(claimed.toSignedBytes(secret).array(), bytes) ? claimed : null;
    }
}
