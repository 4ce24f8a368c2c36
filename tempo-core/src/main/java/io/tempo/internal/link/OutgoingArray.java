package io.tempo.internal.link;

import io.tempo.internal.bulk.Region;
import java.nio.ByteBuffer;

/**
 * A packet that ends in the elements of a {@link Region}, while it is being sent. The sender's thread copies the
 * elements straight into frames, a chunk at a time, and can wait for the link between two chunks. Other packets may go
 * between the chunks, so this one takes its place in the order of packets with its last chunk.
 *
 * <p>A chunk has the number of its array, its flags, a count of bytes, that many bytes of the array's head, and then
 * whole elements. The head is the shape and the packet's parts. It nearly always fits into the first chunk.
 */
public final class OutgoingArray {
    static final int PREFIX_BYTES = 2 * Integer.BYTES + 1;

    /** The flag of the chunk in which the head ends. */
    static final byte ENDS_HEAD = 1;

    /** The flag of an empty chunk that ends a packet whose sender gave up. */
    static final byte WITHDRAWN = 2;

    /** A longer chunk costs fewer system calls, and a shorter one lets the receiver begin sooner. */
    private static final int CHUNK_BYTES = 256 << 10;

    private final Link link;
    private final FramePool pool;
    private final int number;
    private final Region elements;
    private final byte[] head;
    private int headSent;
    private int elementsSent;

    @SuppressWarnings("ByteBufferBackingArray")
    OutgoingArray(Link link, byte[][] parts, Region elements) {
        this.link = link;
        this.pool = link.pool();
        this.number = link.nextArrayNumber();
        this.elements = elements;
        int headBytes = elements.shape().encodedBytes() + Integer.BYTES * (1 + parts.length);
        for (byte[] part : parts) {
            headBytes = Math.addExact(headBytes, part.length);
        }
        ByteBuffer fields = ByteBuffer.allocate(headBytes);
        elements.shape().encode(fields);
        fields.putInt(parts.length);
        for (byte[] part : parts) {
            fields.putInt(part.length).put(part);
        }
        this.head = fields.array();
    }

    public boolean isSent() {
        return headSent == head.length && elementsSent == elements.length();
    }

    /** Queues the next chunk without waiting. If it throws, the caller must {@link #withdraw} the packet. */
    public void sendChunk() {
        int room = link.maxPayloadBytes() - PREFIX_BYTES;
        int headBytes = Math.min(room, head.length - headSent);
        int elementBytes = elements.shape().kind().elementBytes();
        int count = Math.min(elements.length() - elementsSent, Math.min(CHUNK_BYTES, room - headBytes) / elementBytes);
        boolean endsHead = headBytes > 0 && headSent + headBytes == head.length;
        ByteBuffer frame = pool.take(PREFIX_BYTES + headBytes + count * elementBytes);
        try {
            frame.putInt(number).put(endsHead ? ENDS_HEAD : 0).putInt(headBytes).put(head, headSent, headBytes);
            elements.encode(elementsSent, count, frame);
            link.sendChunk(frame);
        } catch (RuntimeException | Error notQueued) {
            pool.recycle(frame);
            throw notQueued;
        }
        headSent += headBytes;
        elementsSent += count;
    }

    /** Tells the receiver to forget the chunks that it has got. */
    public void withdraw() {
        if (headSent > 0) {
            link.sendChunk(pool.take(PREFIX_BYTES).putInt(number).put(WITHDRAWN).putInt(0));
        }
    }
}
