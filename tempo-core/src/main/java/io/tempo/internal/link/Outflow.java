package io.tempo.internal.link;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.PrimitiveArray;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait to be sent, as one stream of bytes. A frame is any stretch of it, so a long message is cut into
 * chunks and short ones travel in batches by the same means.
 *
 * <p>A message is its count of parts, their lengths, and the parts. It may end in a primitive array, which goes into
 * the frames with no encoded copy. The count's top byte is then one more than the code of its kind, and it has a length
 * in bytes after the others.
 */
final class Outflow {
    static final int KIND_SHIFT = 24;

    /** Primitive arrays. */
    private final Deque<Object> pieces = new ArrayDeque<>();

    private int takenOfFirst;
    private long bytes;

    void add(byte[][] parts, @Nullable Object array) {
        int kindMark = array == null ? 0 : kindOf(array).code() + 1;
        ByteBuffer lengths = ByteBuffer.allocate(Integer.BYTES * ((array == null ? 1 : 2) + parts.length))
                .putInt(kindMark << KIND_SHIFT | parts.length);
        pieces.add(lengths.array());
        bytes += lengths.capacity();
        for (byte[] part : parts) {
            addPiece(part, part.length, lengths);
        }
        if (array != null) {
            addPiece(array, bytesOf(array), lengths);
        }
    }

    private void addPiece(Object piece, int length, ByteBuffer lengths) {
        lengths.putInt(length);
        if (length > 0) {
            pieces.add(piece);
            bytes += length;
        }
    }

    private static PrimitiveArray kindOf(Object piece) {
        return requireNonNull(PrimitiveArray.of(piece));
    }

    static int bytesOf(Object piece) {
        return (int) kindOf(piece).bytesOf(piece);
    }

    /** Copies what is still unsent of the array that was added last, so that its owner may change it. */
    @SuppressWarnings("ReferenceEquality")
    void giveBack(Object array) {
        if (pieces.peekLast() == array) {
            int taken = pieces.size() == 1 ? takenOfFirst : 0;
            byte[] rest = new byte[bytesOf(array) - taken];
            kindOf(array).writeBytes(array, taken, rest.length, rest, 0);
            pieces.removeLast();
            pieces.add(rest);
            takenOfFirst -= taken;
        }
    }

    long bytes() {
        return bytes;
    }

    /** Moves bytes into all of {@code frame} from {@code start} on. */
    void fill(byte[] frame, int start) {
        bytes -= frame.length - start;
        for (int at = start; at < frame.length; ) {
            Object piece = pieces.getFirst();
            int length = piece instanceof byte[] plain ? plain.length : bytesOf(piece);
            int count = Math.min(length - takenOfFirst, frame.length - at);
            if (piece instanceof byte[] plain) {
                System.arraycopy(plain, takenOfFirst, frame, at, count);
            } else {
                kindOf(piece).writeBytes(piece, takenOfFirst, count, frame, at);
            }
            at += count;
            takenOfFirst += count;
            if (takenOfFirst == length) {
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
