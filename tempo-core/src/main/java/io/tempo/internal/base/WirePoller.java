package io.tempo.internal.base;

import io.tempo.spi.Strand;
import io.tempo.spi.Wire;
import java.util.function.BooleanSupplier;

/**
 * Lets a thread read the wire itself while it spins for a message. This saves the hand-over from the wire's thread to
 * the waiting thread.
 */
public final class WirePoller {
    private final Wire wire;

    WirePoller(Wire wire) {
        this.wire = wire;
    }

    /** As {@link Strand#spinUntil(BooleanSupplier)}. */
    public boolean spinUntil(Strand strand, BooleanSupplier ready) {
        if (!wire.canPoll()) {
            return strand.spinUntil(ready);
        }
        boolean isReady = strand.spinUntil(ready, wire::poll);
        if (!isReady) {
            wire.stopPolling();
        }
        return isReady;
    }
}
