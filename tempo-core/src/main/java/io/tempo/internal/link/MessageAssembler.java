package io.tempo.internal.link;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.heap.Headroom;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Rebuilds the messages of the peer's {@link SendQueue} from the frames, which it gets in order. */
final class MessageAssembler {
    private static final int COUNT = -2;
    private static final int LENGTHS = -1;
    private static final byte[][] NO_PARTS = {};

    /**
     * When the heap is full, a message of up to this size waits for room. A longer one is dropped, except for its first
     * few parts of up to this size.
     */
    private static final int SHORT_BYTES = Oversized.SHORT_BYTES;

    /** The parts that name a message's receiver are among the first few, and are needed to report the drop. */
    private static final int MOST_KEPT_PARTS = 3;

    private static final byte[] SKIPPED = {};

    private final Sink sink;
    private final Headroom headroom;
    private final byte[] count = new byte[Integer.BYTES];
    private final byte[] closingByte = new byte[1];
    private final byte[] splitElement = new byte[Long.BYTES];

    /** The lengths of the parts, and then that of the array. */
    private ByteBuffer lengths = ByteBuffer.allocate(0);

    private byte[][] parts = NO_PARTS;
    private @Nullable PrimitiveArray kind;
    private @Nullable Object array;
    private boolean isOversized;

    /**
     * What is being filled: {@link #COUNT}, {@link #LENGTHS}, the part with this index, or after those the array and
     * the closing byte.
     */
    private int stage = COUNT;

    private Object target = count;
    private int targetBytes = count.length;
    private int filled;

    interface Sink {
        void take(byte[][] parts, @Nullable Object array);

        /** Takes what is left of a message that the heap had no room for. Its long parts are empty. */
        void takeOversized(byte[][] parts, long bytes);
    }

    MessageAssembler(Sink sink, Headroom headroom) {
        this.sink = sink;
        this.headroom = headroom;
    }

    @SuppressWarnings("ReferenceEquality")
    void take(byte[] frame, int start) {
        for (int at = start; at < frame.length; ) {
            int length = Math.min(targetBytes - filled, frame.length - at);
            if (!(target instanceof byte[] plain)) {
                requireNonNull(kind).readBytes(frame, at, target, filled, length, splitElement);
            } else if (plain != SKIPPED) {
                System.arraycopy(frame, at, plain, filled, length);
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
            int word = ByteBuffer.wrap(count).getInt();
            int kindMark = word >>> SendQueue.KIND_SHIFT;
            kind = kindMark == 0 ? null : PrimitiveArray.withCode(kindMark - 1);
            parts = new byte[word - (kindMark << SendQueue.KIND_SHIFT)][];
            byte[] words = new byte[Integer.BYTES * (parts.length + (kind == null ? 0 : 1))];
            lengths = ByteBuffer.wrap(words);
            begin(LENGTHS, words, words.length);
            return;
        }
        if (stage == LENGTHS) {
            makeRoom();
        }
        int next = stage + 1;
        if (next < parts.length) {
            begin(next, parts[next], lengthOf(next));
        } else if (kind != null && next == parts.length) {
            begin(next, array != null ? array : SKIPPED, lengthOf(next));
        } else if (kind != null && next == parts.length + 1) {
            begin(next, closingByte, 1);
        } else {
            deliverMessage();
        }
    }

    private void begin(int nextStage, Object nextTarget, int bytes) {
        stage = nextStage;
        target = nextTarget;
        targetBytes = bytes;
    }

    private int lengthOf(int piece) {
        return lengths.getInt(Integer.BYTES * piece);
    }

    private long messageBytes() {
        long bytes = 0;
        for (int piece = 0; piece < lengths.capacity() / Integer.BYTES; piece++) {
            bytes += lengthOf(piece);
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
                Arrays.fill(parts, SKIPPED);
                if (!isOversized && messageBytes() > SHORT_BYTES) {
                    isOversized = true;
                } else if (!headroom.awaitRoom(attempt)) {
                    throw e;
                }
            }
        }
    }

    private void allocate() {
        for (int part = 0; part < parts.length; part++) {
            boolean isKept = !isOversized || (part < MOST_KEPT_PARTS && lengthOf(part) <= SHORT_BYTES);
            parts[part] = isKept ? new byte[lengthOf(part)] : SKIPPED;
        }
        array = kind == null || isOversized ? null : kind.newArray(lengthOf(parts.length) / kind.elementBytes());
    }

    private void deliverMessage() {
        byte[][] message = parts;
        Object last = array;
        parts = NO_PARTS;
        array = null;
        begin(COUNT, count, count.length);
        if (kind != null && closingByte[0] == SendQueue.WITHDRAWN) {
            return;
        }
        if (isOversized) {
            sink.takeOversized(message, messageBytes());
        } else {
            sink.take(message, last);
        }
    }
}
