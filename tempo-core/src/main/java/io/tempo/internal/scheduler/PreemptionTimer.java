package io.tempo.internal.scheduler;

import io.tempo.spi.CoreWaitListener;
import org.jspecify.annotations.Nullable;

/**
 * Measures for how much of each stretch of computing the operating system has kept one thread from a core. Only that
 * thread may use it.
 */
final class PreemptionTimer {
    /*
     * A reading costs a few microseconds, so a carrier is read about once in each period, where a stretch begins or ends.
     * The last reading can thus be a little older than the stretch, and the delay may lie in that gap. So the gap is
     * subtracted, and the result is never too high.
     *
     * If the last reading is newer than the stretch's start, another thread has had the carrier, while this one was blocked
     * outside Tempo. The delay may then be either thread's, and counts for neither.
     */
    private static final long PERIOD_NANOS = 200_000;

    private final CoreWaitListener listener;

    /** The zero of this node's clock by {@link System#nanoTime}. All nodes of a JVM must date their readings by one clock. */
    private final long originNanos;

    /** Null before the first stretch. It is out of date if the thread has blocked outside Tempo, and decides no result. */
    private @Nullable RunQueueDelay carrier;

    private long startNanos;

    PreemptionTimer(CoreWaitListener listener, long originNanos) {
        this.listener = listener;
        this.originNanos = originNanos;
    }

    /**
     * Ends the stretch and begins the next, and returns the time between them. A delay is reported as if it had come at the
     * stretch's start.
     */
    long lap(long nowNanos) {
        long fromNanos = startNanos;
        if (carrier == null) {
            return restart(nowNanos, false);
        }
        if (nowNanos - fromNanos < PERIOD_NANOS && !isDue(carrier, nowNanos)) {
            startNanos = nowNanos;
            return nowNanos;
        }
        carrier = RunQueueDelay.ofCaller();
        long gapNanos = originNanos + fromNanos - carrier.readAtNanos();
        long delayNanos = Math.min(read(carrier) - gapNanos, startNanos - fromNanos);
        if (gapNanos >= 0 && delayNanos >= CoreWaits.SHORTEST_NANOS) {
            listener.wasPreempted(fromNanos, fromNanos + delayNanos);
        }
        return startNanos;
    }

    /** Begins a stretch, and returns when. It reports nothing of the time before that. */
    long restart(long nowNanos, boolean mayHaveMoved) {
        startNanos = nowNanos;
        if (RunQueueDelay.IS_KNOWN && (carrier == null || mayHaveMoved || isDue(carrier, nowNanos))) {
            carrier = RunQueueDelay.ofCaller();
            if (isDue(carrier, nowNanos)) {
                read(carrier);
            }
        }
        return startNanos;
    }

    private long read(RunQueueDelay delay) {
        long nanos = delay.read();
        startNanos = delay.readAtNanos() - originNanos;
        return nanos;
    }

    private boolean isDue(RunQueueDelay delay, long nowNanos) {
        return originNanos + nowNanos - delay.readAtNanos() >= PERIOD_NANOS;
    }
}
