package io.tempo.internal.link;

import io.tempo.internal.bulk.Region;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The direct buffers in which one node builds its long frames. A socket takes such a buffer with no further copy. When
 * the pool is at its limit, or the wire has no use for direct buffers, frames are made on the heap. Any thread may use
 * it.
 */
final class FramePool {
    private static final int SMALLEST_BYTES = 16 << 10;
    private static final int SIZES = 3;

    /** Each size of buffer is four times the one before. */
    private static final int SIZE_SHIFT = 2;

    /** Room for a chunk's header beside a power of two of elements. */
    private static final int SPARE_BYTES = 1 << 10;

    static final int LARGEST_BYTES = capacityOf(SIZES - 1);

    /** By size. The newest buffer is taken first, since it is the most likely to be in a cache. */
    private final List<List<ByteBuffer>> free =
            Stream.<List<ByteBuffer>>generate(ArrayList::new).limit(SIZES).toList();

    /** How many more bytes of direct memory the pool may allocate. */
    private long budget;

    FramePool(boolean usesDirectBuffers) {
        // The JVM's default limit on direct memory is the size of the heap.
        budget = usesDirectBuffers ? Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 4) : 0;
    }

    private static int capacityOf(int size) {
        return (SMALLEST_BYTES << (SIZE_SHIFT * size)) + SPARE_BYTES;
    }

    private static int sizeFor(int bytes) {
        int size = 0;
        while (capacityOf(size) < bytes) {
            size++;
        }
        return size;
    }

    /** Returns a frame whose limit is its length, and whose position is at its payload. */
    ByteBuffer take(int payloadBytes) {
        int bytes = Frame.HEADER_BYTES + payloadBytes;
        ByteBuffer direct = payloadBytes < Region.LONG_BYTES ? null : takeDirect(sizeFor(bytes));
        return (direct != null ? direct.limit(bytes) : Frame.onHeap(payloadBytes)).position(Frame.HEADER_BYTES);
    }

    private @Nullable ByteBuffer takeDirect(int size) {
        synchronized (this) {
            if (!free.get(size).isEmpty()) {
                return free.get(size).removeLast();
            }
            if (budget < capacityOf(size)) {
                return null;
            }
            budget -= capacityOf(size);
        }
        try {
            return ByteBuffer.allocateDirect(capacityOf(size)).order(ByteOrder.LITTLE_ENDIAN);
        } catch (OutOfMemoryError noDirectMemory) {
            // The JVM has waited for half a second before it threw, so do not ask again.
            synchronized (this) {
                budget = 0;
            }
            return null;
        }
    }

    /** Takes back a frame that neither the link nor the wire needs any more. */
    void recycle(ByteBuffer frame) {
        if (frame.isDirect()) {
            synchronized (this) {
                try {
                    free.get(sizeFor(frame.capacity())).add(frame);
                } catch (OutOfMemoryError e) {
                    forget(frame);
                }
            }
        }
    }

    /** Leaves a frame to the garbage collector, because the wire may still read it. */
    synchronized void forget(ByteBuffer frame) {
        budget += frame.isDirect() ? frame.capacity() : 0;
    }
}
