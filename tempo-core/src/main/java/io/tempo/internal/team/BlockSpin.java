package io.tempo.internal.team;

import io.tempo.spi.Strand;
import java.util.function.BooleanSupplier;

/**
 * Lets the last member of a block spin while the other blocks finish. If it parked, its carrier would steal their
 * members, and the blocks would no longer each have a core.
 */
final class BlockSpin {
    /** After this time it is better to help the other blocks. A larger block varies more in its time. */
    private static final long LEAST_NANOS = 20_000;

    private static final long NANOS_PER_MEMBER = 100;

    /**
     * A carrier looks for threads that were woken from outside, such as by a timer or the network, only when its own
     * queue is empty and its thread parks. So one call in this many has no spin.
     */
    private static final int CALLS_PER_PARK = 64;

    private static final int MOST_CALLS_TO_SKIP = 256;

    private final int queuedElsewhere;
    private final long spinNanos;

    // The blocks share these with no lock. A lost update only changes when the next spin is tried.
    private int callsToSkip;
    private long skipsUntilCall;

    BlockSpin(TreeShape shape) {
        queuedElsewhere = (shape.blockSize - 1) * (shape.blocks - 1);
        spinNanos = LEAST_NANOS + NANOS_PER_MEMBER * shape.blockSize;
    }

    /** Tells whether {@code ready} has come true. */
    boolean spinUntil(Strand strand, long callNumber, BooleanSupplier ready) {
        if (queuedElsewhere == 0) {
            return strand.spinUntil(ready);
        }
        if (callNumber % CALLS_PER_PARK == 0) {
            return false;
        }
        if (callNumber < skipsUntilCall) {
            return false;
        }
        if (strand.spinAhead(queuedElsewhere, spinNanos, ready)) {
            if (callsToSkip != 0) {
                callsToSkip = 0;
            }
            return true;
        }
        skipsUntilCall = callNumber + callsToSkip / 2;
        callsToSkip = Math.min(2 * MOST_CALLS_TO_SKIP, callsToSkip + callsToSkip / 4 + 1);
        return false;
    }
}
