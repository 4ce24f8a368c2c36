package io.tempo.internal.link;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The filled chunks that wait to be sent, each at its place between two packets of the {@link SendQueue}. */
final class ChunkQueue {
    private @Nullable Entry first;
    private @Nullable Entry last;
    private long bytes;

    private static final class Entry {
        final ByteBuffer frame;
        final long streamPosition;

        @Nullable
        Entry next;

        Entry(ByteBuffer frame, long streamPosition) {
            this.frame = frame;
            this.streamPosition = streamPosition;
        }
    }

    void add(ByteBuffer frame, long streamPosition) {
        Entry entry = new Entry(frame, streamPosition);
        if (last == null) {
            first = entry;
        } else {
            last.next = entry;
        }
        last = entry;
        bytes += Frame.payloadBytes(frame);
    }

    boolean isEmpty() {
        return first == null;
    }

    long bytes() {
        return bytes;
    }

    /** Returns how much of the stream goes before the first chunk. */
    long firstPosition() {
        return requireNonNull(first).streamPosition;
    }

    ByteBuffer removeFirst() {
        Entry removed = requireNonNull(first);
        first = removed.next;
        removed.next = null;
        if (first == null) {
            last = null;
        }
        bytes -= Frame.payloadBytes(removed.frame);
        return removed.frame;
    }
}
