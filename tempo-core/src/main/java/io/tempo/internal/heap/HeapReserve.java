package io.tempo.internal.heap;

import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/**
 * Two blocks of heap that all jobs of a JVM share.
 *
 * <p>The JVM frees the soft block before it throws any {@link OutOfMemoryError}. That gives a warning, and room to act on
 * it. The hard block is for the case that a thread has used up that room too: only the runtime frees it.
 */
final class HeapReserve {
    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();

    /** G1 allocates only in whole free regions. An array of this size has one to itself. */
    private static final int REGION_BYTES = Math.clamp(MAX_HEAP_BYTES / 2048, 1 << 20, 32 << 20);

    private static final int ARRAY_HEADER_BYTES = 64;

    /** Above the 2% of free heap at which a collector may give up, unless that would slow the start of a job. */
    private static final int SOFT_BYTES = Math.max(2 * REGION_BYTES, (int) Math.min(MAX_HEAP_BYTES / 40, 16 << 20));

    private static final int PROBE_BYTES = 64 << 10;

    static final HeapReserve OF_THIS_JVM = new HeapReserve();

    private volatile SoftReference<byte[]> soft = new SoftReference<>(null);
    private volatile byte @Nullable [] hard;

    /** Keeps the compiler from leaving out an allocation whose only purpose is to succeed or fail. */
    @SuppressWarnings("UnusedVariable")
    private volatile byte @Nullable [] probe;

    private HeapReserve() {
        take();
    }

    /** The JVM also frees soft references by age, so this alone does not say that the heap is full. */
    boolean isCleared() {
        return soft.refersTo(null);
    }

    /** Tells, without a collection, whether there is surely room. Garbage counts as used. */
    boolean hasAmpleRoom() {
        Runtime runtime = Runtime.getRuntime();
        return MAX_HEAP_BYTES - runtime.totalMemory() + runtime.freeMemory() > 3L * SOFT_BYTES;
    }

    /** Takes both blocks again if they are spent. Returns false if the JVM, after a full collection, has no room. */
    synchronized boolean renew() {
        if (!isCleared()) {
            return true;
        }
        try {
            // One allocation asks for all, since several would starve other threads while the last one fails. It asks
            // for a region more, or the very next allocation would spend the reserve again.
            probe = new byte[SOFT_BYTES + (hard == null ? 2 : 1) * REGION_BYTES - ARRAY_HEADER_BYTES];
            probe = null;
        } catch (OutOfMemoryError full) {
            return false;
        }
        return take();
    }

    private boolean take() {
        try {
            if (hard == null) {
                hard = new byte[REGION_BYTES - ARRAY_HEADER_BYTES];
            }
            soft = new SoftReference<>(new byte[SOFT_BYTES - ARRAY_HEADER_BYTES]);
            return true;
        } catch (OutOfMemoryError full) {
            return false;
        }
    }

    /** Tells whether the runtime's small objects fit. */
    boolean hasRoomForSmallObjects() {
        try {
            probe = new byte[PROBE_BYTES];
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
