package io.tempo.internal.chare;

import io.tempo.DeadlockException;
import org.jspecify.annotations.Nullable;

/** What a chare has that a thread of the host program drives: the main chare, or an inbox. */
final class ExternalDriver {
    /** The thread that made the latest Tempo call. */
    @Nullable
    Thread thread;

    private volatile @Nullable ExternalWaiter standIn;
    private volatile @Nullable DeadlockException deadlock;

    /**
     * Returns the driver's wait for a {@link Pending}, if it is in one. That wait has a strand of its own, since any
     * thread may await, but it counts as this chare's.
     */
    @Nullable
    ExternalWaiter standIn() {
        ExternalWaiter waiting = standIn;
        return waiting != null && waiting.thread.equals(thread) ? waiting : null;
    }

    void setStandIn(@Nullable ExternalWaiter waiting) {
        standIn = waiting;
    }

    /** Makes the current or next call throw. */
    void declareDeadlock(DeadlockException report) {
        deadlock = report;
    }

    void checkNoDeadlock() {
        DeadlockException report = deadlock;
        if (report != null) {
            deadlock = null;
            report.fillInStackTrace();
            throw report;
        }
    }
}
