package io.tempo.internal.trace;

import io.tempo.internal.address.ChareRef;
import org.jspecify.annotations.Nullable;

/**
 * One node's totals for one chare. The chare may be on another node, and appear here only because a chare here sent to it
 * or waited for it. The chare's {@link Stripe} guards all fields but {@link #awaitedNanos}.
 */
final class ChareTotals {
    static final int NOT_RUNNING = -1;

    final int index;
    final ChareRef chare;

    /** For a short-lived inbox, the chare for which it makes one call. */
    volatile @Nullable ChareRef shownAs;

    /** The time of its runs in which it waited neither in a Tempo call nor for a core. Sleeping is part of it. */
    long ownNanos;

    long coreWaitNanos;

    /** How long it waited for other chares. */
    long waitedNanos;

    /** How long other chares waited for it. */
    long awaitedNanos;

    /** Null until it has waited for another chare. */
    @Nullable
    LongestWaits waits;

    int runRow = NOT_RUNNING;
    long runStartNanos = NOT_RUNNING;

    /** When its last run on this node ended, or zero. */
    long runEndNanos;

    private long coreWaitStartNanos;
    private long coreWaitEndNanos;

    ChareTotals(int index, ChareRef chare) {
        this.index = index;
        this.chare = chare;
    }

    void endRun(long endNanos) {
        if (runStartNanos != NOT_RUNNING) {
            ownNanos += endNanos - runStartNanos;
            runStartNanos = NOT_RUNNING;
            runEndNanos = endNanos;
        }
    }

    void addCoreWait(long startNanos, long endNanos) {
        coreWaitNanos += endNanos - startNanos;
        coreWaitStartNanos = startNanos;
        coreWaitEndNanos = endNanos;
        subtractFromRun(startNanos, endNanos);
    }

    /** Returns when a wait was over, apart from the wait for a core with which it may have ended. */
    long readyNanos(long startNanos, long endNanos) {
        return coreWaitStartNanos >= startNanos
                ? Math.max(startNanos, endNanos - (coreWaitEndNanos - coreWaitStartNanos))
                : endNanos;
    }

    void subtractFromRun(long startNanos, long endNanos) {
        if (runStartNanos != NOT_RUNNING) {
            ownNanos -= Math.max(0, endNanos - Math.max(startNanos, runStartNanos));
        }
    }

    void addWaitFor(ChareTotals peer, long nanos) {
        waitedNanos += nanos;
        if (waits == null) {
            waits = new LongestWaits();
        }
        waits.add(peer.index, nanos);
    }

    synchronized void addAwaited(long nanos) {
        awaitedNanos += nanos;
    }
}
