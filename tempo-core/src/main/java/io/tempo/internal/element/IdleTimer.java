package io.tempo.internal.element;

import io.tempo.spi.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Has a lane sweep its elements a few times in each idle period. An element only counts the sweeps since its last call, so a
 * call reads no clock. The timer runs only while some element can still become idle. The lane's lock guards it.
 */
final class IdleTimer {
    private static final int SWEEPS_IN_A_PERIOD = 4;

    /** The first sweep can come right after a call, and so does not count. */
    static final int SWEEPS_UNTIL_IDLE = SWEEPS_IN_A_PERIOD + 1;

    private static final long SHORTEST_PAUSE_NANOS = 100_000;

    private final Scheduler scheduler;
    private final long pauseNanos;
    private final Runnable sweep;
    private @Nullable Runnable cancel;

    IdleTimer(Scheduler scheduler, long idleNanos, Runnable sweep) {
        this.scheduler = scheduler;
        this.pauseNanos = Math.max(SHORTEST_PAUSE_NANOS, Math.ceilDiv(idleNanos, SWEEPS_IN_A_PERIOD));
        this.sweep = sweep;
    }

    /** Schedules a sweep, unless one is scheduled. */
    void start() {
        if (cancel == null) {
            cancel = scheduler.after(pauseNanos, sweep);
        }
    }

    void stop() {
        if (cancel != null) {
            cancel.run();
            cancel = null;
        }
    }
}
