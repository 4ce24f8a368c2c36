package io.tempo.internal.link;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Messages that wait to be sent, as one stream of bytes. A frame is any stretch of it, so a long message is cut into
 * chunks and short ones travel in batches by the same means. A message is its count of parts, their lengths, and the
 * parts.
 */
final class Outflow {
    private final Deque<byte[]> pieces = new ArrayDeque<>();
    private int takenOfFirst;
    private long bytes;

    void add(byte[][] parts) {
        ByteBuffer lengths =
                ByteBuffer.allocate(Integer.BYTES * (1 + parts.length)).putInt(parts.length);
        pieces.add(lengths.array());
        bytes += lengths.capacity();
        for (byte[] part : parts) {
            lengths.putInt(part.length);
            if (part.length > 0) {
                pieces.add(part);
                bytes += part.length;
            }
        }
    }

    long bytes() {
        return bytes;
    }

    /** Moves bytes into all of {@code frame} from {@code start} on. */
    void fill(byte[] frame, int start) {
        bytes -= frame.length - start;
        for (int at = start; at < frame.length; ) {
            byte[] piece = pieces.getFirst();
            int count = Math.min(piece.length - takenOfFirst, frame.length - at);
            System.arraycopy(piece, takenOfFirst, frame, at, count);
            at += count;
            takenOfFirst += count;
            if (takenOfFirst == piece.length) {
                pieces.removeFirst();
                takenOfFirst = 0;
            }
        }
    }

    void clear() {
        pieces.clear();
        takenOfFirst = 0;
        bytes = 0;
    }
}
