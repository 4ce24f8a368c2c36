package io.tempo.internal.trace;

import io.tempo.internal.address.ChareRef;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * One node's totals for one chare. The chare may be on another node, and appear here only because a chare here sent to it
 * or waited for it. The chare's {@link Stripe} guards all fields but {@link #awaitedNanos}.
 */
final class ChareTotals {
    static final int NOT_RUNNING = -1;

    private static final int MOST_CORE_WAITS = 64;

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

    /** Whether a run of it has ended on this node. */
    boolean hasRun;

    /** The latest waits for a core since its last other wait, or null. A wait is recorded after those inside it. */
    private transient @Nullable Deque<CoreWait> coreWaits;

    private record CoreWait(long startNanos, long nanos) {}

    ChareTotals(int index, ChareRef chare) {
        this.index = index;
        this.chare = chare;
    }

    void endRun(long endNanos) {
        if (runStartNanos != NOT_RUNNING) {
            ownNanos += endNanos - runStartNanos;
            runStartNanos = NOT_RUNNING;
            hasRun = true;
        }
    }

    void addCoreWait(long startNanos, long endNanos) {
        coreWaitNanos += endNanos - startNanos;
        if (coreWaits == null) {
            coreWaits = new ArrayDeque<>(2);
        } else if (coreWaits.size() == MOST_CORE_WAITS) {
            coreWaits.removeFirst();
        }
        coreWaits.add(new CoreWait(startNanos, endNanos - startNanos));
        subtractFromRun(startNanos, endNanos);
    }

    /** Returns when a wait would have been over without the waits for a core inside it, and forgets those. */
    long takeReadyNanos(long startNanos, long endNanos) {
        long readyNanos = endNanos;
        if (coreWaits != null) {
            for (CoreWait wait : coreWaits) {
                readyNanos -= wait.startNanos >= startNanos ? wait.nanos : 0;
            }
            coreWaits = null;
        }
        return Math.max(startNanos, readyNanos);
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
