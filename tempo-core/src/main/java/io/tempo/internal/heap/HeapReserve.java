package io.tempo.internal.heap;

import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/**
 * Two blocks of heap that all jobs of a JVM share.
 *
 * <p>One block is softly referenced, so the JVM frees it before it throws any {@link OutOfMemoryError}. That warns the
 * runtime, and gives it room to act. The other block is strongly referenced, and only the runtime frees it, when some
 * thread has used up that room too.
 */
final class HeapReserve {
    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();

    /** G1 allocates only in whole free regions. An array of this size has one to itself. */
    private static final int REGION_BYTES = Math.clamp(MAX_HEAP_BYTES / 2048, 1 << 20, 32 << 20);

    private static final int ARRAY_HEADER_BYTES = 64;

    /**
     * More than 2% of the heap, since a collector may give up when less is free. It is capped so that a job starts
     * fast.
     */
    private static final int SOFT_BYTES = Math.max(2 * REGION_BYTES, (int) Math.min(MAX_HEAP_BYTES / 40, 16 << 20));

    private static final int PROBE_BYTES = 64 << 10;

    static final HeapReserve OF_THIS_JVM = new HeapReserve(new JvmHeap());

    private final Heap heap;

    private volatile SoftReference<byte[]> soft = new SoftReference<>(null);
    private volatile byte @Nullable [] hard;

    /** Keeps the compiler from leaving out an allocation whose only purpose is to succeed or fail. */
    @SuppressWarnings("UnusedVariable")
    private volatile byte @Nullable [] probe;

    /** Where the blocks come from. A test gives a heap of its own, so that it need not fill the real one. */
    interface Heap {
        /** Throws {@link OutOfMemoryError} if there is no room. */
        byte[] allocate(int bytes);

        /** Garbage counts as used. */
        long freeBytes();
    }

    private static final class JvmHeap implements Heap {
        @Override
        public byte[] allocate(int bytes) {
            return new byte[bytes];
        }

        @Override
        public long freeBytes() {
            Runtime runtime = Runtime.getRuntime();
            return MAX_HEAP_BYTES - runtime.totalMemory() + runtime.freeMemory();
        }
    }

    HeapReserve(Heap heap) {
        this.heap = heap;
        take();
    }

    /** Tells whether the soft block is gone. The JVM also frees old soft references, so the heap need not be full. */
    boolean isCleared() {
        return soft.refersTo(null);
    }

    /** Tells, without a collection, whether there is surely room. Garbage counts as used. */
    boolean hasAmpleRoom() {
        return heap.freeBytes() > 3L * SOFT_BYTES;
    }

    /**
     * Allocates the blocks again if the soft one is gone. Returns false if there is no room even after a full
     * collection.
     */
    synchronized boolean renew() {
        if (!isCleared()) {
            return true;
        }
        try {
            // Test for all the room with one allocation. With several, the first ones would starve other threads while
            // the last one fails. Ask for one region more, or the next allocation would clear the reserve again.
            probe = heap.allocate(SOFT_BYTES + (hard == null ? 2 : 1) * REGION_BYTES - ARRAY_HEADER_BYTES);
            probe = null;
        } catch (OutOfMemoryError full) {
            return false;
        }
        return take();
    }

    private boolean take() {
        try {
            if (hard == null) {
                hard = heap.allocate(REGION_BYTES - ARRAY_HEADER_BYTES);
            }
            soft = new SoftReference<>(heap.allocate(SOFT_BYTES - ARRAY_HEADER_BYTES));
            return true;
        } catch (OutOfMemoryError full) {
            return false;
        }
    }

    /** Tells whether the runtime's small objects fit. */
    boolean hasRoomForSmallObjects() {
        try {
            probe = heap.allocate(PROBE_BYTES);
            return true;
        } catch (OutOfMemoryError full) {
            return false;
        } finally {
            probe = null;
        }
    }

    void release() {
        hard = null;
        soft.clear();
    }
}
