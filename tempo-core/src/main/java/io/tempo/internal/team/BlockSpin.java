package io.tempo.internal.team;

import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import java.util.function.BooleanSupplier;

/**
 * Lets the last member of a block spin while the other blocks finish. If it parked, its carrier would steal their
 * members, and each of those would have to fetch its stack and its data from another core's cache.
 */
final class BlockSpin {
    /** A sleeping core takes about this long to wake and take over a block. */
    private static final long LEAST_NANOS = 100_000;

    /** A move to another core costs a member about this much, so stealing members that run for less does not pay. */
    private static final long NANOS_PER_MEMBER = 2_000;

    private static final long MOST_NANOS = 2_000_000;

    /**
     * A carrier looks for threads that were woken from outside, such as by a timer or the network, only when its own
     * queue is empty and its thread parks. So a spin is left out this often.
     */
    private static final long NANOS_PER_PARK = 4_000_000;

    private static final int FAILURES_BEFORE_SKIPPING = 2;
    private static final int MOST_FAILURES = FAILURES_BEFORE_SKIPPING + 8;

    private final Scheduler scheduler;
    private final int queuedElsewhere;
    private final long spinNanos;

    // The blocks share these with no lock. A lost update only changes when the next spin is tried.
    private int failuresInARow;
    private long firstCallToSpinIn;
    private long nextParkNanos;

    BlockSpin(TreeShape shape, Scheduler scheduler) {
        this.scheduler = scheduler;
        this.queuedElsewhere = (shape.blockSize - 1) * (shape.blocks - 1);
        this.spinNanos = Math.min(MOST_NANOS, LEAST_NANOS + NANOS_PER_MEMBER * shape.blockSize);
    }

    /** Tells whether {@code ready} has come true. */
    boolean spinUntil(Strand strand, long callNumber, BooleanSupplier ready) {
        if (queuedElsewhere == 0) {
            return strand.spinUntil(ready);
        }
        if (callNumber < firstCallToSpinIn) {
            return false;
        }
        long nowNanos = scheduler.nowNanos();
        if (nowNanos > nextParkNanos) {
            nextParkNanos = nowNanos + NANOS_PER_PARK + 16 * spinNanos;
            return false;
        }
        int failures = failuresInARow;
        if (strand.spinAhead(queuedElsewhere, spinNanos, ready)) {
            if (failures != 0) {
                failuresInARow = 0;
            }
            return true;
        }
        failuresInARow = Math.min(MOST_FAILURES, failures + 1);
        firstCallToSpinIn = callNumber + (1L << Math.max(0, failures - FAILURES_BEFORE_SKIPPING));
        return false;
    }
}
