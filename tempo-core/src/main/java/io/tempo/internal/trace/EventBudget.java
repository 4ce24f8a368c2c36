package io.tempo.internal.trace;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;

/** How many more events a node may keep. Stripes draw on it in batches, so that they share no counter. */
final class EventBudget {
    /*
     * The limit is exact. Each unit is either in the reserve or in one stripe's allowance, and moves between them only
     * under the lock. An empty reserve takes back the allowances, so a stripe is refused only when no unit is left.
     */

    private static final int LARGEST_BATCH = 4096;

    /** The distance between two allowances, which keeps them on different cache lines. */
    private static final int SPACING = 32;

    private final int stripes;
    private final AtomicIntegerArray allowances;
    private final AtomicLong firstDropNanos = new AtomicLong(Long.MAX_VALUE);
    private volatile boolean isUsedUp;

    // Guarded by this.
    private int reserve;

    EventBudget(int events, int stripes) {
        this.stripes = stripes;
        allowances = new AtomicIntegerArray(SPACING * stripes);
        reserve = events;
    }

    /** Takes room for one event, if any is left. One thread at a time may call it for a stripe. */
    boolean take(int stripe) {
        int left = allowances.get(SPACING * stripe);
        return (left > 0 && allowances.compareAndSet(SPACING * stripe, left, left - 1))
                || (!isUsedUp && takeFromReserve(stripe));
    }

    private synchronized boolean takeFromReserve(int stripe) {
        for (int other = 0; other < stripes && reserve == 0; other++) {
            reserve = allowances.getAndSet(SPACING * other, 0);
        }
        if (reserve == 0) {
            isUsedUp = true;
            return false;
        }
        int batch = Math.clamp(reserve / (2L * stripes), 1, LARGEST_BATCH);
        reserve -= batch;
        allowances.addAndGet(SPACING * stripe, batch - 1);
        return true;
    }

    /** Notes that the trace is not complete after this time. */
    void noteDrop(long nanos) {
        if (nanos < firstDropNanos.get()) {
            firstDropNanos.accumulateAndGet(nanos, Math::min);
        }
    }

    /** Returns {@link Long#MAX_VALUE} until there has been a drop. */
    long firstDropNanos() {
        return firstDropNanos.get();
    }
}
