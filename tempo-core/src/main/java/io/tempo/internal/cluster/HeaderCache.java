package io.tempo.internal.cluster;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Remembers recent headers beside their fields, so that a header that many packets share is written and read only once.
 * A hash picks the one entry that may hold a header. Any thread may use it, since the entries are immutable.
 *
 * @param <T> the fields of a header
 */
public final class HeaderCache<T> {
    private static final int ENTRIES = 1024;

    private final AtomicReferenceArray<@Nullable Entry<T>> entries;

    /** A header in both forms. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Entry<T>(byte[] bytes, T fields) {}

    /** A job of one node has no packets, and so needs no room. */
    public HeaderCache(int nodes) {
        entries = new AtomicReferenceArray<>(nodes > 1 ? ENTRIES : 1);
    }

    /** Spreads the bits of a header's hash, and cuts it to what {@link PacketHeader} stores. */
    public static int shorten(int hash) {
        return Math.max(1, (hash * 0x9E3779B9) >>> Short.SIZE);
    }

    /** Returns the entry for a shortened hash. It may be that of another header. */
    public @Nullable Entry<T> get(int hash) {
        return entries.get(hash & (entries.length() - 1));
    }

    public Entry<T> put(byte[] header, T fields) {
        Entry<T> entry = new Entry<>(header, fields);
        entries.set(PacketHeader.hashOf(header) & (entries.length() - 1), entry);
        return entry;
    }

    /** Returns the fields of a header that has arrived, or null if it is not in the cache. */
    public @Nullable T fieldsOf(byte[] header) {
        Entry<T> entry = get(PacketHeader.hashOf(header));
        return entry != null && Arrays.equals(entry.bytes, header) ? entry.fields : null;
    }
}
