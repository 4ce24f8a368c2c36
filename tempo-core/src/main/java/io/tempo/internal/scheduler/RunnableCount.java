package io.tempo.internal.scheduler;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/**
 * Counts the started strands that are not parked, whether or not they have a core. Every park and wake changes it, so
 * it has a part for each carrier, which no other core writes to.
 */
final class RunnableCount {
    private final LongAdder count = new LongAdder();

    /** Takes a change if the heap has no room for a new part. A wake must never throw. */
    private final AtomicInteger overflow = new AtomicInteger();

    void add(int strands) {
        try {
            count.add(strands);
        } catch (OutOfMemoryError e) {
            overflow.addAndGet(strands);
        }
    }

    /** It is exact only while the count does not change. */
    int estimate() {
        return Math.max(0, count.intValue() + overflow.get());
    }
}
