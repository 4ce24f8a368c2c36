package io.tempo.internal.heap;

import io.tempo.spi.Scheduler;
import io.tempo.spi.Wait;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * What one node does when its heap fills, so that the error hits a chare and not a thread of the runtime.
 *
 * <ol>
 *   <li>A chare that makes a Tempo call gets the error there, while the {@link HeapReserve} still leaves room.
 *   <li>A chare that makes none gets the JVM's own error. Until then the runtime's threads pause.
 *   <li>Work of the runtime that fails all the same waits for room, and is tried again where that is safe.
 * </ol>
 */
public final class Headroom {
    private static final long POLL_NANOS = 20_000_000;
    private static final long MOST_HOLD_NANOS = 3_000_000_000L;
    private static final long MOST_WAIT_NANOS = 5_000_000_000L;
    private static final int MOST_ATTEMPTS = 4;
    private static final Wait FOR_HEAP = () -> "for free heap";

    private final HeapReserve reserve;
    private final Scheduler scheduler;
    private final int node;
    private final String fullHeap;

    /** The earliest time of the next check. During a check it is {@code NO_DEADLINE}, so that other chares wait. */
    private final AtomicLong nextCheckNanos = new AtomicLong();

    /**
     * Whether a chare has got the error since the reserve was last intact. The runtime's threads then stop pausing, so
     * that they can report the failure.
     */
    private volatile boolean isReported;

    public Headroom(Scheduler scheduler, int node) {
        this(scheduler, node, HeapReserve.OF_THIS_JVM);
    }

    Headroom(Scheduler scheduler, int node, HeapReserve reserve) {
        this.reserve = reserve;
        this.scheduler = scheduler;
        this.node = node;
        this.fullHeap = "The heap of node " + node + " is full. Its limit is "
                + (Runtime.getRuntime().maxMemory() >> 20) + " MiB, which the JVM option -Xmx sets.";
    }

    /** Returns two sentences that name the node and its limit. */
    public String describe() {
        return fullHeap;
    }

    /**
     * Adds this node's number to the JVM's own {@link OutOfMemoryError}, since it may be reported on another node.
     * Returns any other throwable as it is.
     */
    public Throwable withNode(Throwable thrown) {
        return thrown instanceof OutOfMemoryError && !fullHeap.equals(thrown.getMessage())
                ? new OutOfMemoryError(thrown.getMessage() + " (on node " + node + ")").initCause(thrown)
                : thrown;
    }

    /** Tells whether the heap may be full. It costs a few loads. */
    public boolean mayBeFull() {
        return reserve.isCleared();
    }

    /**
     * Throws if the heap is full, unless the caller has become {@code exempt}. Finding out can take full collections.
     */
    public void check(BooleanSupplier exempt) {
        while (reserve.isCleared() && !exempt.getAsBoolean()) {
            long startNanos = scheduler.nowNanos();
            long dueNanos = nextCheckNanos.get();
            if (startNanos >= dueNanos && nextCheckNanos.compareAndSet(dueNanos, Scheduler.NO_DEADLINE)) {
                boolean isFull = !reserve.renew();
                isReported = isFull;
                // After a failed check, wait as long as it took. The failing chare needs time to free its data, and a
                // JVM that does nothing but collect may throw the error in any thread.
                long endNanos = scheduler.nowNanos();
                nextCheckNanos.set(isFull ? endNanos + (endNanos - startNanos) : 0);
                if (isFull) {
                    throw new OutOfMemoryError(fullHeap);
                }
                return;
            }
            pause();
        }
    }

    /**
     * Delays a chare that has run out of heap, for a few seconds at most, until there is room to report its failure.
     * The heap may be filled by another chare, which is about to get the error too.
     */
    public void awaitRoomToFail() {
        long deadlineNanos = scheduler.nowNanos() + MOST_HOLD_NANOS;
        while (!reserve.hasRoomForSmallObjects() && scheduler.nowNanos() < deadlineNanos) {
            pause();
        }
        isReported = true;
    }

    /** Delays a thread of the runtime for a few seconds at most, while a chare uses up the last of the heap. */
    public void holdWhileFilling() {
        if (!reserve.isCleared()) {
            if (isReported) {
                isReported = false;
            }
        } else if (!scheduler.isSimulated() && scheduler.currentTask() == null) {
            hold();
        }
    }

    private void hold() {
        long deadlineNanos = scheduler.nowNanos() + MOST_HOLD_NANOS;
        while (reserve.isCleared() && !(reserve.hasAmpleRoom() && reserve.renew())) {
            if (isReported || scheduler.nowNanos() >= deadlineNanos) {
                isReported = true;
                return;
            }
            pause();
        }
        isReported = false;
    }

    /**
     * Waits for room after an attempt, counted from 1, has run out of heap.
     *
     * @return false if another attempt is of no use
     */
    public boolean awaitRoom(int attempt) {
        long deadlineNanos = scheduler.nowNanos() + MOST_WAIT_NANOS;
        while (attempt < MOST_ATTEMPTS && scheduler.nowNanos() < deadlineNanos) {
            if (reserve.hasRoomForSmallObjects()) {
                return true;
            }
            reserve.release();
            if (scheduler.isSimulated()) {
                return true;
            }
            pause();
        }
        return false;
    }

    /** Runs work that is safe to repeat. Each time it runs out of heap, this waits for room and runs it again. */
    public void runWithRetries(Runnable work) {
        for (int attempt = 1; ; attempt++) {
            try {
                work.run();
                return;
            } catch (OutOfMemoryError e) {
                if (!awaitRoom(attempt)) {
                    throw e;
                }
            }
        }
    }

    /** Frees the whole reserve, so that the runtime can report its last error. */
    public void release() {
        isReported = true;
        reserve.release();
    }

    private void pause() {
        // A thread whose interrupt flag is set would not park.
        boolean wasInterrupted = Thread.interrupted();
        try {
            scheduler.borrowedStrand().park(FOR_HEAP, scheduler.nowNanos() + POLL_NANOS);
        } catch (OutOfMemoryError evenToPark) {
            // The JVM collected garbage before it threw, which was pause enough.
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
