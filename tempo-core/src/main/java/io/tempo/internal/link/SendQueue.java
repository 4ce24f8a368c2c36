package io.tempo.internal.link;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.value.PrimitiveArray;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait to be sent, as one stream of bytes. A frame takes the next bytes of the stream, wherever
 * messages begin and end. So a long message is split over frames, and short ones share a frame.
 *
 * <p>A message is written as its count of parts, their lengths, and the parts. It may end in a primitive array, which
 * is copied straight into the frames. The top byte of the count is then the array's type code plus one, and the array's
 * length in bytes follows the other lengths. A closing byte after the array says whether the message is valid: a sender
 * that runs out of heap may have to withdraw a message whose first bytes have been sent.
 *
 * <p>A method that runs out of heap leaves the stream as it was.
 */
final class SendQueue {
    static final int KIND_SHIFT = 24;
    static final byte WITHDRAWN = 0;
    private static final byte VALID = 1;

    private @Nullable Message first;
    private @Nullable Message last;

    // Where the unsent bytes begin in the first message.
    private int firstPiece;
    private int takenOfPiece;

    private long bytes;

    /**
     * A queued message. Its pieces are the lengths, each part, and then the array and the closing byte if it has an
     * array.
     */
    private static final class Message {
        final byte[] lengths;
        final byte[][] parts;
        final boolean hasArray;
        final int arrayBytes;

        /** Holds the array's bytes from {@link #arrayStart} on. Null once the message is withdrawn. */
        @Nullable
        Object array;

        int arrayStart;

        @Nullable
        Message next;

        Message(byte[][] parts, @Nullable Object array) {
            this.parts = parts;
            this.array = array;
            this.hasArray = array != null;
            this.arrayBytes = array == null ? 0 : bytesOf(array);
            int kindMark = array == null ? 0 : kindOf(array).code() + 1;
            this.lengths = new byte[Integer.BYTES * ((hasArray ? 2 : 1) + parts.length)];
            ByteBuffer words = ByteBuffer.wrap(lengths).putInt(kindMark << KIND_SHIFT | parts.length);
            for (byte[] part : parts) {
                words.putInt(part.length);
            }
            if (hasArray) {
                words.putInt(arrayBytes);
            }
        }

        int arrayPiece() {
            return parts.length + 1;
        }

        int pieces() {
            return parts.length + (hasArray ? 3 : 1);
        }

        int lengthOf(int piece) {
            return piece < arrayPiece() ? plain(piece).length : piece == arrayPiece() ? arrayBytes : 1;
        }

        private byte[] plain(int piece) {
            return piece == 0 ? lengths : parts[piece - 1];
        }

        void write(int piece, int from, int count, byte[] frame, int at) {
            if (piece < arrayPiece()) {
                System.arraycopy(plain(piece), from, frame, at, count);
            } else if (piece > arrayPiece()) {
                frame[at] = array == null ? WITHDRAWN : VALID;
            } else if (array instanceof byte[] plain) {
                System.arraycopy(plain, from - arrayStart, frame, at, count);
            } else if (array != null) {
                kindOf(array).writeBytes(array, from, count, frame, at);
            }
        }
    }

    void add(byte[][] parts, @Nullable Object array) {
        Message message = new Message(parts, array);
        if (last == null) {
            first = message;
        } else {
            last.next = message;
        }
        last = message;
        for (int piece = 0; piece < message.pieces(); piece++) {
            bytes += message.lengthOf(piece);
        }
    }

    private static PrimitiveArray kindOf(Object array) {
        return requireNonNull(PrimitiveArray.of(array));
    }

    static int bytesOf(Object array) {
        return (int) kindOf(array).bytesOf(array);
    }

    /**
     * Copies what is still unsent of the array that was added last, so that its owner may change it. If there is no
     * room for the copy, it withdraws the message and throws.
     */
    @SuppressWarnings("ReferenceEquality")
    void detachArray() {
        Message message = last;
        if (message == null) {
            return;
        }
        int taken = message != first || firstPiece < message.arrayPiece()
                ? 0
                : firstPiece == message.arrayPiece() ? takenOfPiece : message.arrayBytes;
        Object lent = requireNonNull(message.array);
        message.array = null;
        byte[] rest = new byte[message.arrayBytes - taken];
        kindOf(lent).writeBytes(lent, taken, rest.length, rest, 0);
        message.array = rest;
        message.arrayStart = taken;
    }

    long bytes() {
        return bytes;
    }

    /** Moves bytes into all of {@code frame} from {@code start} on. */
    void fill(byte[] frame, int start) {
        Message message = first;
        int piece = firstPiece;
        int taken = takenOfPiece;
        for (int at = start; at < frame.length; ) {
            int count = Math.min(requireNonNull(message).lengthOf(piece) - taken, frame.length - at);
            message.write(piece, taken, count, frame, at);
            at += count;
            taken += count;
            // Skip empty pieces too, so that a message leaves the queue as soon as its last byte is sent.
            while (message != null && taken == message.lengthOf(piece)) {
                taken = 0;
                if (++piece == message.pieces()) {
                    piece = 0;
                    message = message.next;
                }
            }
        }
        dropBefore(message);
        firstPiece = piece;
        takenOfPiece = taken;
        bytes -= frame.length - start;
    }

    /**
     * Also clears each sent message's link. Otherwise one in the old generation would keep all later ones from being
     * collected.
     */
    @SuppressWarnings("ReferenceEquality")
    private void dropBefore(@Nullable Message kept) {
        while (first != null && first != kept) {
            Message sent = first;
            first = sent.next;
            sent.next = null;
        }
        if (first == null) {
            last = null;
        }
    }

    void clear() {
        dropBefore(null);
        firstPiece = 0;
        takenOfPiece = 0;
        bytes = 0;
    }
}
