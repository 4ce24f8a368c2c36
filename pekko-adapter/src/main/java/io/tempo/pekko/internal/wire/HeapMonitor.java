package io.tempo.pekko.internal.wire;

import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds out that this JVM's heap is full, so that the other nodes can be told why this node stops answering.
 *
 * <p>When the heap is full, a thread that allocates can spend seconds in garbage collections or in waiting for free
 * heap, and that includes the threads that send heartbeats. Even {@link Runtime#freeMemory} can wait that long,
 * since it takes the lock that each collection holds. So the monitor has two threads. The one that reports allocates
 * nothing, and only looks at a soft reference. The other measures the free heap, and renews that reference once there
 * is room again. What the monitor finds only explains the loss of a node, and never causes one.
 */
public final class HeapMonitor implements AutoCloseable {
    private static final long PERIOD_NANOS = 500_000_000;

    /** Time to renew the soft reference before a report, since one allocation that was too large also clears it. */
    private static final long RENEWAL_NANOS = 50_000_000;

    private final LongSupplier freeBytes;
    private final long maxBytes;
    private volatile Listener[] listeners = {};
    private volatile @Nullable Thread reporter;
    private volatile @Nullable Thread renewer;
    private volatile boolean isClosed;

    /** The JVM clears every soft reference before it throws an {@link OutOfMemoryError}. */
    volatile SoftReference<Object> softReference = new SoftReference<>(new Object());

    /** The least free heap that was seen since the soft reference was cleared. */
    private volatile long leastFreeBytes = Long.MAX_VALUE;

    /** Is told the state of a heap. */
    public interface Listener {
        void onHeapState(boolean isFull);
    }

    public HeapMonitor() {
        this(Runtime.getRuntime().maxMemory(), HeapMonitor::freeBytesOfJvm);
    }

    HeapMonitor(long maxBytes, LongSupplier freeBytes) {
        this.freeBytes = freeBytes;
        this.maxBytes = maxBytes;
    }

    private static long freeBytesOfJvm() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
    }

    /** The listener is called twice a second on the monitor's thread, and must not allocate. */
    public synchronized void addListener(Listener listener) {
        Listener[] more = Arrays.copyOf(listeners, listeners.length + 1);
        more[listeners.length] = listener;
        listeners = more;
    }

    public void start() {
        renewer = Thread.ofPlatform().name("tempo-heap-renewer").daemon().start(this::runRenewer);
        reporter = Thread.ofPlatform().name("tempo-heap-monitor").daemon().start(this::runReporter);
    }

    /**
     * The heap counts as full from the clearing of the soft reference until a tenth of it has been freed, or half of it
     * is free. No fixed threshold would do: G1 can run out of memory while a third of the heap counts as free.
     */
    public boolean isFull() {
        if (!isCleared()) {
            return false;
        }
        long free = freeBytes.getAsLong();
        return free < maxBytes / 2 && free - maxBytes / 10 < leastFreeBytes;
    }

    /** Calling get, rather than refersTo, keeps the JVM from clearing the reference just because it is old. */
    private boolean isCleared() {
        return softReference.get() == null;
    }

    private void runReporter() {
        while (!isClosed) {
            if (isCleared()) {
                LockSupport.unpark(renewer);
                LockSupport.parkNanos(RENEWAL_NANOS);
            }
            try {
                report();
            } catch (OutOfMemoryError e) {
                // A listener needed heap after all. It is called again in the next period.
            }
            LockSupport.parkNanos(PERIOD_NANOS);
        }
    }

    void report() {
        boolean isFull = isCleared();
        for (Listener listener : listeners) {
            listener.onHeapState(isFull);
        }
    }

    private void runRenewer() {
        while (!isClosed) {
            try {
                renewIfFreed();
            } catch (OutOfMemoryError e) {
                // The heap has filled up again, so the reference stays cleared.
            }
            LockSupport.park();
        }
    }

    void renewIfFreed() {
        if (isFull()) {
            leastFreeBytes = Math.min(leastFreeBytes, freeBytes.getAsLong());
        } else if (isCleared() && !isFull()) {
            softReference = new SoftReference<>(new Object());
            leastFreeBytes = Long.MAX_VALUE;
        }
    }

    @Override
    public void close() {
        isClosed = true;
        LockSupport.unpark(reporter);
        LockSupport.unpark(renewer);
    }
}
