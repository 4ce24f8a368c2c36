package io.tempo.internal.collective.algorithm;

import io.tempo.internal.codec.value.PrimitiveArray;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Reuses the buffers of one segmented call. The JVM zeroes a new array, and that costs more than filling it. */
final class SegmentBufferPool {
    private static final int MOST_SPARES = 16;

    private final PrimitiveArray kind;
    private final int segmentElements;
    private final Deque<byte[]> spareBytes = new ArrayDeque<>();
    private final List<Object> arrays = new ArrayList<>();
    private int arraysInUse;

    SegmentBufferPool(PrimitiveArray kind, int segmentElements) {
        this.kind = kind;
        this.segmentElements = segmentElements;
    }

    /** Returns an array with undefined contents. It is reused after the next {@link #endSegment}. */
    Object array(int length) {
        if (length != segmentElements) {
            return kind.newArray(length);
        }
        if (arraysInUse == arrays.size()) {
            arrays.add(kind.newArray(length));
        }
        return arrays.get(arraysInUse++);
    }

    void endSegment() {
        arraysInUse = 0;
    }

    /** Encodes a segment into a buffer that the caller then owns. */
    byte[] encode(Object array, int from, int count) {
        return count == segmentElements && !spareBytes.isEmpty()
                ? kind.encodeInto(spareBytes.pop(), array, from)
                : kind.encode(array, from, count);
    }

    /** Decodes into an array from {@link #array}, and keeps {@code received} for reuse. */
    Object decode(byte[] received) {
        Object array = array(received.length / kind.elementBytes());
        decodeInto(received, array, 0);
        return array;
    }

    /** Decodes into {@code array}, and keeps {@code received} for reuse. */
    void decodeInto(byte[] received, Object array, int from) {
        int count = received.length / kind.elementBytes();
        kind.read(received, 0, array, from, count);
        if (count == segmentElements && spareBytes.size() < MOST_SPARES) {
            spareBytes.push(received);
        }
    }
}
