package io.tempo.internal.chare;

import io.tempo.DeadlockException;
import org.jspecify.annotations.Nullable;

/** Tracks the host thread that drives the main chare or an inbox, and the deadlock that its next call must throw. */
public final class ExternalDriver {
    /** The thread that made the latest Tempo call. */
    @Nullable
    Thread thread;

    private volatile @Nullable ExternalWaiter awaiting;
    private volatile @Nullable DeadlockException deadlock;

    /**
     * Returns the thread's current wait for a {@link Pending}, or null if there is none. Such a wait has a strand of
     * its own, because any thread may await a {@code Pending}.
     */
    @Nullable
    ExternalWaiter awaiting() {
        ExternalWaiter waiting = awaiting;
        return waiting != null && waiting.thread.equals(thread) ? waiting : null;
    }

    void setAwaiting(@Nullable ExternalWaiter waiting) {
        awaiting = waiting;
    }

    /** Makes the current or next call throw. */
    public void declareDeadlock(DeadlockException report) {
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
