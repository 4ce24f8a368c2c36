package io.tempo.internal.chare;

import io.tempo.DeadlockException;
import org.jspecify.annotations.Nullable;

/** What a chare has that a thread of the host program drives: the main chare, or an inbox. */
final class Hosting {
    /** The thread that made the latest Tempo call. */
    @Nullable
    Thread driver;

    private volatile @Nullable Bystander standIn;
    private volatile @Nullable DeadlockException deadlock;

    /**
     * Returns the driver's wait for a {@link Pending}, if it is in one. That wait has a strand of its own, since any
     * thread may await, but it counts as this chare's.
     */
    @Nullable
    Bystander standIn() {
        Bystander waiting = standIn;
        return waiting != null && waiting.thread.equals(driver) ? waiting : null;
    }

    void setStandIn(@Nullable Bystander waiting) {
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
