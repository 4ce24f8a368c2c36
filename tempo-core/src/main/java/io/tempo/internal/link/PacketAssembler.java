package io.tempo.internal.link;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.heap.Headroom;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Rebuilds the packets of the peer's {@link SendQueue} from the frames, which it gets in order. */
final class PacketAssembler {
    private static final int COUNT = -2;
    private static final int LENGTHS = -1;
    private static final byte[][] NO_PARTS = {};

    /**
     * When the heap is full, a packet of up to this size waits for room. A longer one is dropped, except for its first
     * few parts of up to this size.
     */
    private static final int SHORT_BYTES = Oversized.SHORT_BYTES;

    /** The parts that name a packet's receiver are among the first few, and are needed to report the drop. */
    private static final int MOST_KEPT_PARTS = 4;

    private static final int FEW_PARTS = 16;
    private static final byte[] EMPTY = {};

    private final PacketSink sink;
    private final Headroom headroom;

    /** Holds the count of any packet, and then the lengths of one with few parts. */
    private final ByteBuffer fewWords = ByteBuffer.allocate(Integer.BYTES * FEW_PARTS);

    private ByteBuffer lengths = fewWords;
    private byte[] @Nullable [] headers = NO_PARTS;
    private int slot;
    private int partCount;
    private byte[][] parts = NO_PARTS;
    private boolean isOversized;

    /** What is being filled: {@link #COUNT}, {@link #LENGTHS}, or the part with this index. */
    private int stage = COUNT;

    /** It is shorter than {@link #targetBytes} if the bytes are to be skipped. */
    private byte[] target = arrayOf(fewWords);

    private int targetBytes = Integer.BYTES;
    private int filled;

    PacketAssembler(PacketSink sink, Headroom headroom) {
        this.sink = sink;
        this.headroom = headroom;
    }

    @SuppressWarnings("ByteBufferBackingArray")
    private static byte[] arrayOf(ByteBuffer words) {
        return words.array();
    }

    /** Takes the buffer's remaining bytes. */
    void take(ByteBuffer frame) {
        for (int at = frame.position(), end = frame.limit(); at < end; ) {
            int length = Math.min(targetBytes - filled, end - at);
            if (target.length >= targetBytes) {
                frame.get(at, target, filled, length);
            }
            at += length;
            filled += length;
            while (filled == targetBytes) {
                filled = 0;
                nextStage();
            }
        }
    }

    private void nextStage() {
        if (stage == COUNT) {
            int word = fewWords.getInt(0);
            slot = word >>> SendQueue.SLOT_SHIFT;
            partCount = word - (slot << SendQueue.SLOT_SHIFT);
            lengths = partCount <= FEW_PARTS ? fewWords : ByteBuffer.allocate(Integer.BYTES * partCount);
            begin(LENGTHS, arrayOf(lengths), Integer.BYTES * partCount);
            return;
        }
        if (stage == LENGTHS) {
            makeRoom();
        }
        int next = stage + 1;
        if (next < partCount) {
            begin(next, parts[next], Math.max(0, lengthOf(next)));
        } else {
            deliver();
        }
    }

    private void begin(int nextStage, byte[] nextTarget, int bytes) {
        stage = nextStage;
        target = nextTarget;
        targetBytes = bytes;
    }

    private int lengthOf(int part) {
        return lengths.getInt(Integer.BYTES * part);
    }

    private long packetBytes() {
        long bytes = 0;
        for (int part = 0; part < partCount; part++) {
            bytes += Math.max(0, lengthOf(part));
        }
        return bytes;
    }

    private void makeRoom() {
        isOversized = false;
        for (int attempt = 1; ; attempt++) {
            try {
                allocate();
                return;
            } catch (OutOfMemoryError e) {
                parts = NO_PARTS;
                if (!isOversized && packetBytes() > SHORT_BYTES) {
                    isOversized = true;
                } else if (!headroom.awaitRoom(attempt)) {
                    throw e;
                }
            }
        }
    }

    private void allocate() {
        parts = new byte[partCount][];
        for (int part = 0; part < partCount; part++) {
            int length = lengthOf(part);
            boolean isKept = !isOversized || (part < MOST_KEPT_PARTS && length <= SHORT_BYTES);
            if (length == SendQueue.INTERNED) {
                parts[part] = requireNonNull(headers[slot]);
            } else {
                parts[part] = isKept && length > 0 ? new byte[length] : EMPTY;
            }
        }
        if (slot != SendQueue.NO_SLOT) {
            headers = headers.length > 0 ? headers : new byte[SendQueue.SLOTS][];
            headers[slot] = parts[0];
        }
    }

    private void deliver() {
        byte[][] packet = parts;
        long droppedBytes = isOversized ? packetBytes() : 0;
        parts = NO_PARTS;
        begin(COUNT, arrayOf(fewWords), Integer.BYTES);
        if (isOversized) {
            sink.takeOversized(packet, droppedBytes);
        } else {
            sink.take(packet, null);
        }
    }
}
