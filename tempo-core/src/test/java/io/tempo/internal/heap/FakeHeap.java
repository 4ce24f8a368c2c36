package io.tempo.internal.heap;

import java.util.ArrayList;
import java.util.List;

/** A heap with as much room as the test says. Its blocks are empty, and use up none of that room. */
final class FakeHeap implements HeapReserve.Heap {
    static final long AMPLE_BYTES = Long.MAX_VALUE;

    /** Enough for the runtime's small objects, and too little for either block of the reserve. */
    static final long SCANT_BYTES = 128 << 10;

    /** The sizes of all allocations that were tried. */
    final List<Integer> requests = new ArrayList<>();

    /** Keeps the real collector from clearing a soft reference to a block. */
    private final byte[] block = new byte[0];

    long freeBytes = AMPLE_BYTES;

    @Override
    public byte[] allocate(int bytes) {
        requests.add(bytes);
        if (bytes > freeBytes) {
            throw new OutOfMemoryError("Java heap space");
        }
        return block;
    }

    @Override
    public long freeBytes() {
        return freeBytes;
    }
}
