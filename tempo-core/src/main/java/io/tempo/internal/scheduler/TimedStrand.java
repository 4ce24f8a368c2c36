package io.tempo.internal.scheduler;

import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Wraps a strand, and tells {@link CoreWaits} how long it queues for a carrier after each wake or deadline. */
final class TimedStrand extends ForwardingStrand {
    private static final long NOT_WOKEN = Long.MAX_VALUE;

    private final CoreWaits waits;

    /** Null for a borrowed strand. */
    private final CoreWaits.@Nullable TimedTask task;

    /**
     * The time of the first wake since the last park. It is set before the wake and cleared after the park, so a race can
     * lose a span, but never gives a park the time of a wake that an earlier park has used up.
     */
    private volatile long wokenNanos = NOT_WOKEN;

    TimedStrand(Strand strand, CoreWaits waits, CoreWaits.@Nullable TimedTask task) {
        super(strand);
        this.waits = waits;
        this.task = task;
    }

    @Override
    public void start() {
        if (task != null) {
            task.onStart();
        }
        strand.start();
    }

    @Override
    public void wake() {
        noteWake();
        strand.wake();
    }

    @Override
    public void interrupt() {
        noteWake();
        strand.interrupt();
    }

    private void noteWake() {
        if (wokenNanos == NOT_WOKEN) {
            wokenNanos = waits.scheduler.nowNanos();
        }
    }

    @Override
    public void park(Wait reason, long deadlineNanos) {
        long parkedNanos = waits.endStretch();
        strand.park(reason, deadlineNanos);
        long readyNanos = Math.max(parkedNanos, Math.min(wokenNanos, deadlineNanos));
        wokenNanos = NOT_WOKEN;
        waits.report(readyNanos, waits.beginStretch(true));
    }

    /** A strand that polls gives up its carrier now and then, and is ready for one all the while. */
    @Override
    public void idle() {
        long yieldedNanos = waits.endStretch();
        strand.idle();
        if (waits.scheduler.nowNanos() - yieldedNanos >= CoreWaits.SHORTEST_NANOS) {
            waits.report(yieldedNanos, waits.beginStretch(true));
        }
    }

    @Override
    public void linger() {
        strand.linger();
    }

    @Override
    protected boolean waiting(BooleanSupplier spin) {
        waits.endStretch();
        try {
            return spin.getAsBoolean();
        } finally {
            waits.beginStretch(false);
        }
    }
}
