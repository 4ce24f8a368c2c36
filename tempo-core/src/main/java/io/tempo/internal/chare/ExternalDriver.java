package io.tempo.internal.chare;

import io.tempo.ChareStoppedError;
import io.tempo.DeadlockException;
import org.jspecify.annotations.Nullable;

/** Tracks the host thread that drives the main chare or an inbox, and what its next call must throw. */
public final class ExternalDriver {
    /** The thread that made the latest Tempo call. */
    @Nullable
    Thread thread;

    private volatile @Nullable ExternalWaiter awaiting;
    private volatile @Nullable DeadlockException deadlock;
    private volatile @Nullable String unwinding;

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

    /** Makes every call throw {@link ChareStoppedError} with this reason, until that is set to null. */
    public void setUnwinding(@Nullable String reason) {
        unwinding = reason;
    }

    /** Throws if the chare is being unwound, and the caller is its thread. */
    public void checkNotUnwindingCaller() {
        if (unwinding != null && Thread.currentThread().equals(thread)) {
            checkNotCutShort();
        }
    }

    void checkNotCutShort() {
        String reason = unwinding;
        if (reason != null) {
            throw new ChareStoppedError(reason);
        }
        DeadlockException report = deadlock;
        if (report != null) {
            deadlock = null;
            report.fillInStackTrace();
            throw report;
        }
    }
}
