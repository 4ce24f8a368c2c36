package io.tempo.internal.link;

import io.tempo.internal.bulk.Region;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The direct buffers in which links build their long frames. A socket takes such a buffer with no further copy. When
 * the pool is at its limit, or the wire has no use for direct buffers, frames are made on the heap. Any thread may use
 * it.
 *
 * <p>A node has several pools, and each link uses one. They share only their limit, which a send does not look at once
 * its pool has enough buffers.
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

    /** It is read without the lock, to pass over an empty pool. A stale value only costs a buffer from elsewhere. */
    private int freeCount;

    /** How many more bytes of direct memory the node's pools may allocate. */
    private final AtomicLong budget;

    /** All of the node's pools, this one included. */
    private final List<FramePool> stripes;

    private FramePool(AtomicLong budget, List<FramePool> stripes) {
        this.budget = budget;
        this.stripes = stripes;
    }

    /** Returns the pools of one node. */
    static List<FramePool> stripes(int count, boolean usesDirectBuffers) {
        // The JVM's default limit on direct memory is the size of the heap.
        return stripes(
                count,
                usesDirectBuffers ? Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 4) : 0);
    }

    static List<FramePool> stripes(int count, long limitBytes) {
        AtomicLong budget = new AtomicLong(limitBytes);
        List<FramePool> stripes = new ArrayList<>();
        while (stripes.size() < count) {
            stripes.add(new FramePool(budget, stripes));
        }
        return stripes;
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
        ByteBuffer buffer = poll(size);
        buffer = buffer != null ? buffer : allocate(capacityOf(size));
        // At the limit, the buffers may lie in the pools of links that are no longer busy.
        for (int other = 0; buffer == null && other < stripes.size(); other++) {
            buffer = stripes.get(other).poll(size);
        }
        return buffer;
    }

    private @Nullable ByteBuffer poll(int size) {
        if (freeCount == 0) {
            return null;
        }
        synchronized (this) {
            if (free.get(size).isEmpty()) {
                return null;
            }
            freeCount--;
            return free.get(size).removeLast();
        }
    }

    private @Nullable ByteBuffer allocate(int bytes) {
        for (long left = budget.get(); left >= bytes; left = budget.get()) {
            if (budget.compareAndSet(left, left - bytes)) {
                try {
                    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN);
                } catch (OutOfMemoryError noDirectMemory) {
                    // The JVM has waited for half a second before it threw, so do not ask again.
                    budget.set(0);
                    return null;
                }
            }
        }
        return null;
    }

    /** Takes back a frame that neither the link nor the wire needs any more. */
    void recycle(ByteBuffer frame) {
        if (frame.isDirect()) {
            synchronized (this) {
                try {
                    free.get(sizeFor(frame.capacity())).add(frame);
                    freeCount++;
                } catch (OutOfMemoryError e) {
                    forget(frame);
                }
            }
        }
    }

    /** Leaves a frame to the garbage collector, because the wire may still read it. */
    void forget(ByteBuffer frame) {
        if (frame.isDirect()) {
            budget.addAndGet(frame.capacity());
        }
    }
}
