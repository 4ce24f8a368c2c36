package io.tempo.internal.scheduler;

import io.tempo.spi.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Measures how long a strand computes between {@link #start} and {@link #stop}. Time without a core does not count,
 * whether the strand waits for a lock, a socket, a carrier, the collector or the operating system. In a simulation it
 * measures the declared work. One thread at a time may use it, and must start and stop it itself.
 *
 * <p>Stop it before a wait in Tempo, since that may spin.
 */
public final class ComputeTimer {
    /*
     * Reading the processor time costs about a microsecond, which is more than a wait may cost. But a short stretch cannot
     * hide a long wait, so the clock is good enough for it. A long one counts for no more than its carrier's processor
     * time. That needs a reading from the stretch's start, which is taken if the last few stretches had a long one among
     * them. Otherwise a recent reading stands in.
     */
    private static final long LONG_NANOS = 100_000;
    private static final int STRETCHES_REMEMBERED = 8;

    private final Scheduler scheduler;
    private final boolean readsCarriers;
    private boolean isRunning;
    private int readingsLeft;
    private long startNanos;
    private CarrierTime.@Nullable Share share;

    private ComputeTimer(Scheduler scheduler, boolean readsCarriers) {
        this.scheduler = scheduler;
        this.readsCarriers = readsCarriers;
    }

    public static ComputeTimer of(Scheduler scheduler) {
        return new ComputeTimer(scheduler, scheduler instanceof VirtualThreadScheduler);
    }

    /** Returns a timer that only reads the clock, for where nothing depends on what it measures. */
    public static ComputeTimer rough(Scheduler scheduler) {
        return new ComputeTimer(scheduler, false);
    }

    public boolean isRunning() {
        return isRunning;
    }

    public void start() {
        isRunning = true;
        startNanos = readClock();
        if (readsCarriers && (readingsLeft > 0 || CarrierTime.isReadingDue(startNanos, LONG_NANOS))) {
            readingsLeft = Math.max(0, readingsLeft - 1);
            share = CarrierTime.open();
        }
    }

    /** Returns the computing time since the start, or zero if the timer is not running. */
    public long stop() {
        if (!isRunning) {
            return 0;
        }
        isRunning = false;
        long nanos = readClock() - startNanos;
        CarrierTime.Share opened = share;
        share = null;
        if (readsCarriers && nanos >= LONG_NANOS) {
            readingsLeft = STRETCHES_REMEMBERED;
            return Math.min(nanos, CarrierTime.close(opened));
        }
        if (opened != null) {
            opened.abandon();
        }
        return nanos;
    }

    /** All nodes of a JVM share the carriers, and must date their readings by one clock. */
    private long readClock() {
        return readsCarriers ? System.nanoTime() : scheduler.busyNanos();
    }
}
