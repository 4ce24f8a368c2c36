package io.tempo.internal.base;

import io.tempo.spi.Strand;
import io.tempo.spi.Wire;
import java.util.Arrays;
import java.util.function.BooleanSupplier;

/**
 * Lets a thread read the wire itself while it spins for a message. This saves the hand-over from the wire's thread to
 * the waiting thread.
 */
public final class WirePoller {
    private final Wire wire;
    private final Runnable poll;

    /** They are added before any chare runs. */
    private Runnable[] beforeWait = {};

    WirePoller(Wire wire) {
        this.wire = wire;
        this.poll = wire::poll;
    }

    /** Adds an action that releases what the waiting thread has held back in the hope of more. */
    public void beforeEachWait(Runnable action) {
        beforeWait = Arrays.copyOf(beforeWait, beforeWait.length + 1);
        beforeWait[beforeWait.length - 1] = action;
    }

    /** Says that the caller is about to wait, and so will send nothing more for now. */
    public void onWait() {
        for (Runnable action : beforeWait) {
            action.run();
        }
    }

    /** Takes in what has arrived, if threads may poll this wire. The caller holds no lock. */
    public void pollOnce() {
        if (wire.canPoll()) {
            wire.poll();
        }
    }

    /** As {@link Strand#spinUntil(BooleanSupplier)}. */
    public boolean spinUntil(Strand strand, BooleanSupplier ready) {
        onWait();
        if (!wire.canPoll()) {
            return strand.spinUntil(ready);
        }
        boolean isReady = strand.spinUntil(ready, poll);
        if (!isReady) {
            wire.stopPolling();
        }
        return isReady;
    }

    /**
     * As {@link #spinUntil}, but no longer than a spin within one node. It is for a wait that a background strand of this
     * node may have to end, since a long spin could keep that strand from a core.
     */
    public boolean spinBriefly(Strand strand, BooleanSupplier ready) {
        onWait();
        boolean isReady = strand.spinUntil(() -> {
            pollOnce();
            return ready.getAsBoolean();
        });
        if (!isReady && wire.canPoll()) {
            wire.stopPolling();
        }
        return isReady;
    }
}
