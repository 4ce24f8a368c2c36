package io.tempo.internal.address;

import io.tempo.internal.codec.KeyCodec;
import io.tempo.internal.codec.value.Immutable;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * The key of an element, as the runtime sees it. Checkpoints can hold this record, so its components must not change.
 *
 * @param bytes the key as {@link KeyCodec} writes it. Nobody changes them
 * @param position decides which node the element is on
 */
@SuppressWarnings("ArrayRecordComponent")
public record Key(byte[] bytes, long position) implements Comparable<Key>, Immutable, Serializable {
    private static final int LONGEST_DESCRIPTION = 80;

    /** Returns the key of an array with no locator. */
    public static Key hashed(byte[] bytes) {
        return new Key(bytes, stableHash(bytes));
    }

    /** FNV-1a, mixed so that every bit counts. The order of a {@code reduce} depends on it, so it must never change. */
    private static long stableHash(byte[] bytes) {
        long hash = 0xCBF29CE484222325L;
        for (byte next : bytes) {
            hash = (hash ^ Byte.toUnsignedLong(next)) * 0x100000001B3L;
        }
        hash = (hash ^ hash >>> 32) * 0xBF58476D1CE4E5B9L;
        hash = (hash ^ hash >>> 29) * 0x94D049BB133111EBL;
        return hash ^ hash >>> 32;
    }

    /** Returns the address of this key's element. It is the same on every node, wherever the element is. */
    public ChareRef addressIn(Id array) {
        String text = KeyCodec.describe(bytes);
        byte[] whole = new byte[Long.BYTES + bytes.length];
        ByteBuffer.wrap(whole).putLong(position).put(bytes);
        String name = array.name() + "["
                + (text.length() <= LONGEST_DESCRIPTION ? text : text.substring(0, LONGEST_DESCRIPTION) + "...") + "]"
                + Id.KEY_SEPARATOR + Base64.getEncoder().encodeToString(whole);
        return new ChareRef(
                new Id(array.job(), array.creator(), array.counter(), Id.Kind.ELEMENT, name),
                0,
                ChareRef.OWN_CONTEXT,
                0);
    }

    /** Returns the key in an element's address. */
    public static Key of(ChareRef element) {
        String name = element.id().name();
        byte[] whole = Base64.getDecoder().decode(name.substring(name.lastIndexOf(Id.KEY_SEPARATOR) + 1));
        return new Key(
                Arrays.copyOfRange(whole, Long.BYTES, whole.length),
                ByteBuffer.wrap(whole).getLong());
    }

    /** Orders by position, and keys with the same position by their bytes. */
    @Override
    public int compareTo(Key other) {
        return position != other.position ? Long.compare(position, other.position) : Arrays.compare(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return (int) stableHash(bytes);
    }

    @Override
    public String toString() {
        return KeyCodec.describe(bytes);
    }
}
