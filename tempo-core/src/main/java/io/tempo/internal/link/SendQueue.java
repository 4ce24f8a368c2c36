package io.tempo.internal.link;

import io.tempo.internal.bulk.Region;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The packets that wait to be sent, as one stream of bytes. A frame takes the next bytes of the stream, wherever
 * packets begin and end. So a long packet is split over frames, and short ones share a frame.
 *
 * <p>A packet is written as its count of parts, their lengths, and the parts. The top byte of the count can name a slot
 * in a table of headers, which both ends keep. The packet's first part is then stored in that slot, or is left out if
 * the slot holds it already.
 *
 * <p>A method that runs out of heap leaves the stream as it was.
 */
final class SendQueue {
    static final int SLOT_SHIFT = 24;
    static final int SLOTS = 256;
    static final int NO_SLOT = 0;

    /** Stands in place of the length of a first part that is left out. */
    static final int INTERNED = -1;

    private static final int SMALL_BATCH_BYTES = 512;
    private static final int BATCH_BYTES = 2 * Batching.MOST_BYTES;

    /** The start of the stream. Short packets are copied into it while no others are queued. */
    private ByteBuffer batch = ByteBuffer.allocate(0);

    private int takenOfBatch;

    /** The rest of the stream, with the packets' own arrays. */
    private @Nullable Packet first;

    private @Nullable Packet last;
    private int firstPiece;
    private int takenOfPiece;

    private byte[] @Nullable [] headers = new byte[0][];
    private long added;
    private long taken;

    private static final class Packet {
        final byte[][] pieces;

        @Nullable
        Packet next;

        Packet(byte[][] pieces) {
            this.pieces = pieces;
        }
    }

    /** Packets with the same array as their first part should have the same {@code slot}. */
    @SuppressWarnings({"ReferenceEquality", "ByteBufferBackingArray"})
    void add(int slot, byte[][] parts) {
        if (slot != NO_SLOT && headers.length == 0) {
            headers = new byte[SLOTS][];
        }
        int firstSent = slot != NO_SLOT && headers[slot] == parts[0] ? 1 : 0;
        int lengthsBytes = Integer.BYTES * (1 + parts.length);
        long bytes = lengthsBytes;
        for (int part = firstSent; part < parts.length; part++) {
            bytes += parts[part].length;
        }
        if (first == null && makeRoomInBatch(bytes)) {
            putLengths(batch, slot, parts, firstSent);
            for (int part = firstSent; part < parts.length; part++) {
                batch.put(parts[part]);
            }
        } else {
            byte[][] pieces = new byte[1 + parts.length - firstSent][];
            ByteBuffer lengths = ByteBuffer.allocate(lengthsBytes);
            pieces[0] = putLengths(lengths, slot, parts, firstSent).array();
            System.arraycopy(parts, firstSent, pieces, 1, parts.length - firstSent);
            append(new Packet(pieces));
        }
        if (slot != NO_SLOT) {
            headers[slot] = parts[0];
        }
        added += bytes;
    }

    /** The batch starts small, since most links of a large job never carry a burst. */
    private boolean makeRoomInBatch(long bytes) {
        long needed = batch.position() + bytes;
        if (bytes >= Region.LONG_BYTES || needed > BATCH_BYTES) {
            return false;
        }
        if (needed > batch.capacity()) {
            ByteBuffer larger = ByteBuffer.allocate(Math.clamp(2 * needed, SMALL_BATCH_BYTES, BATCH_BYTES));
            batch = larger.put(batch.flip());
        }
        return true;
    }

    private static ByteBuffer putLengths(ByteBuffer target, int slot, byte[][] parts, int firstSent) {
        target.putInt(slot << SLOT_SHIFT | parts.length);
        for (int part = 0; part < parts.length; part++) {
            target.putInt(part < firstSent ? INTERNED : parts[part].length);
        }
        return target;
    }

    private void append(Packet packet) {
        if (last == null) {
            first = packet;
        } else {
            last.next = packet;
        }
        last = packet;
    }

    long bytes() {
        return added - taken;
    }

    /** Returns the length of the whole stream so far. */
    long added() {
        return added;
    }

    /** Returns how much of the stream has gone into frames. */
    long taken() {
        return taken;
    }

    /** Moves the next bytes of the stream into all that remains of {@code frame}. */
    @SuppressWarnings("ByteBufferBackingArray")
    void fill(ByteBuffer frame) {
        taken += frame.remaining();
        int ofBatch = Math.min(batch.position() - takenOfBatch, frame.remaining());
        frame.put(batch.array(), takenOfBatch, ofBatch);
        takenOfBatch += ofBatch;
        if (takenOfBatch == batch.position()) {
            batch.clear();
            takenOfBatch = 0;
        }
        // Empty pieces are passed even if the frame is full, so that a packet leaves the queue with its last byte.
        while (first != null) {
            byte[] piece = first.pieces[firstPiece];
            int count = Math.min(piece.length - takenOfPiece, frame.remaining());
            frame.put(piece, takenOfPiece, count);
            takenOfPiece += count;
            if (takenOfPiece < piece.length) {
                return;
            }
            takenOfPiece = 0;
            if (++firstPiece == first.pieces.length) {
                dropFirst(first);
            }
        }
    }

    /** Also clears the packet's link. Otherwise one in the old generation would keep all later ones alive. */
    private void dropFirst(Packet sent) {
        first = sent.next;
        sent.next = null;
        firstPiece = 0;
        if (first == null) {
            last = null;
        }
    }

    void clear() {
        first = null;
        last = null;
        batch.clear();
        takenOfBatch = 0;
        taken = added;
    }
}
