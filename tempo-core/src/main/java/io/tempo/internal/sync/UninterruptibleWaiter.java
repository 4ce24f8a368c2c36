package io.tempo.internal.sync;

import io.tempo.internal.base.NodeContext;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import org.jspecify.annotations.Nullable;

/**
 * A waiter whose waits no stop, failure or interrupt cuts short. Closing a job needs this, since it must finish even
 * when a stopped chare calls it.
 */
public final class UninterruptibleWaiter extends Waiter {
    private final Strand strand;
    private boolean wasInterrupted;

    public UninterruptibleWaiter(NodeContext node) {
        super(node);
        strand = node.scheduler().borrowedStrand();
    }

    /**
     * Returns the signal's value, or null at the deadline. If the thread is interrupted, its flag is set again on
     * return.
     */
    public <T> @Nullable T awaitThroughInterrupts(Signal<T> signal, String reason, long deadlineNanos) {
        try {
            return await(signal, () -> reason, deadlineNanos);
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public Strand strand() {
        return strand;
    }

    @Override
    public void checkStopped() {}

    @Override
    public void checkPeers() {}

    @Override
    protected void onInterrupt(Wait wait) {
        wasInterrupted |= Thread.interrupted();
    }
}
