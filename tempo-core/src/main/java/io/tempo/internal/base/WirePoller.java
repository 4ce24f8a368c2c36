package io.tempo.internal.base;

import io.tempo.spi.Strand;
import io.tempo.spi.Wire;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a thread read the wire itself while it spins for a message. This saves the hand-over from the wire's thread to
 * the waiting thread.
 */
public final class WirePoller {
    private final Wire wire;
    private final Runnable poll;

    /** It is set before any chare runs. */
    private @Nullable Runnable beforeWait;

    WirePoller(Wire wire) {
        this.wire = wire;
        this.poll = wire::poll;
    }

    /** Sets the action that sends what was held back in the hope of more. */
    public void beforeEachWait(Runnable action) {
        beforeWait = action;
    }

    /** Says that the caller is about to wait, and so will send nothing more for now. */
    public void onWait() {
        if (beforeWait != null) {
            beforeWait.run();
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
