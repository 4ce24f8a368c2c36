package io.tempo.internal.cluster;

import io.tempo.internal.address.Id;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Writes and reads the fields of a packet's header. Every remote send needs a header, so for speed it bypasses the
 * codec.
 */
public final class PacketHeader {
    /** Stands in place of the hash of a header that only one packet has. */
    public static final int NOT_SHARED = 0;

    private static final int FIELDS_START = 1 + Character.BYTES;

    /** Room for the fields of fixed length in any header. */
    private static final int FIXED_BYTES = 128;

    private PacketHeader() {}

    /**
     * Starts a header whose texts have {@code textChars} characters in all. {@code hash} comes from {@link
     * HeaderCache#shorten}, or is {@link #NOT_SHARED}.
     */
    public static ByteBuffer begin(PacketType type, int hash, int textChars) {
        return ByteBuffer.allocate(FIXED_BYTES + Character.BYTES * textChars)
                .put(type.code)
                .putChar((char) hash);
    }

    static int hashOf(byte[] header) {
        return header.length < FIELDS_START
                ? NOT_SHARED
                : Byte.toUnsignedInt(header[1]) << Byte.SIZE | Byte.toUnsignedInt(header[2]);
    }

    @SuppressWarnings("ByteBufferBackingArray") // The buffer comes from begin.
    public static byte[] finish(ByteBuffer header) {
        return Arrays.copyOf(header.array(), header.position());
    }

    /** Returns a packet's header, positioned at the field after its type and its hash. */
    public static ByteBuffer open(byte[][] packet) {
        return ByteBuffer.wrap(packet[0]).position(FIELDS_START);
    }

    public static void putId(ByteBuffer header, Id id) {
        header.putInt(id.creator()).putLong(id.counter());
    }

    /** Returns an id without its kind and name. That is enough to find the chares that it stands for. */
    public static Id getId(ByteBuffer header, int job) {
        return new Id(job, header.getInt(), header.getLong(), Id.Kind.CHARE, "");
    }

    /** Writes chars as they are, since a charset would change a name that holds half a surrogate pair. */
    public static void putText(ByteBuffer header, String text) {
        header.putInt(text.length());
        for (int i = 0; i < text.length(); i++) {
            header.putChar(text.charAt(i));
        }
    }

    public static String getText(ByteBuffer header) {
        char[] chars = new char[header.getInt()];
        for (int i = 0; i < chars.length; i++) {
            chars[i] = header.getChar();
        }
        return new String(chars);
    }
}
