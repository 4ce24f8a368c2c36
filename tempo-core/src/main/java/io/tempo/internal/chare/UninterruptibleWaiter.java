package io.tempo.internal.chare;

import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import org.jspecify.annotations.Nullable;

/** A thread whose wait nothing cuts short, as closing a job needs: it must finish even in a stopped chare. */
final class UninterruptibleWaiter extends Waiter {
    private final Strand strand;
    private boolean wasInterrupted;

    UninterruptibleWaiter(Node node) {
        super(node);
        strand = node.scheduler.borrowedStrand();
    }

    /** Returns null at the deadline. The thread keeps its interrupt flag. */
    <T> @Nullable T awaitThroughInterrupts(Signal<T> signal, String reason, long deadlineNanos) {
        try {
            return await(signal, () -> reason, deadlineNanos);
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    Strand strand() {
        return strand;
    }

    @Override
    void checkStopped() {}

    @Override
    void checkPeers() {}

    @Override
    void onInterrupt(Wait wait) {
        wasInterrupted |= Thread.interrupted();
    }
}
