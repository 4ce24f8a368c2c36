package io.tempo.internal.sync;

import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a strand, and measures its computing time: the time in which it neither parks nor spins. Only the strand's own
 * thread reads it.
 */
public final class Stopwatch implements Strand {
    private final Strand strand;
    private final Scheduler scheduler;

    /** The time that the next lap leaves out: the clock's reading at the last lap, plus the waits since. */
    private long discountNanos;

    public Stopwatch(Strand strand, Scheduler scheduler) {
        this.strand = strand;
        this.scheduler = scheduler;
    }

    /** Returns the computing time since the last call. */
    public long lap() {
        long lapNanos = scheduler.busyNanos() - discountNanos;
        discountNanos += lapNanos;
        return lapNanos;
    }

    private boolean waiting(BooleanSupplier wait) {
        discountNanos -= scheduler.busyNanos();
        try {
            return wait.getAsBoolean();
        } finally {
            discountNanos += scheduler.busyNanos();
        }
    }

    @Override
    public boolean spinUntil(BooleanSupplier ready) {
        return waiting(() -> strand.spinUntil(ready));
    }

    @Override
    public boolean spinUntil(BooleanSupplier ready, Runnable poll) {
        return waiting(() -> strand.spinUntil(ready, poll));
    }

    @Override
    public boolean spinAhead(int queuedElsewhere, long nanos, BooleanSupplier ready) {
        return waiting(() -> strand.spinAhead(queuedElsewhere, nanos, ready));
    }

    @Override
    public void park(Wait reason, long deadlineNanos) {
        waiting(() -> {
            strand.park(reason, deadlineNanos);
            return true;
        });
    }

    @Override
    public void idle() {
        waiting(() -> {
            strand.idle();
            return true;
        });
    }

    @Override
    public void start() {
        strand.start();
    }

    @Override
    public boolean isCurrent() {
        return strand.isCurrent();
    }

    @Override
    public void wake() {
        strand.wake();
    }

    @Override
    public void interrupt() {
        strand.interrupt();
    }

    @Override
    public @Nullable Wait waiting() {
        return strand.waiting();
    }

    @Override
    public int parksIfStuck() {
        return strand.parksIfStuck();
    }

    @Override
    public StackTraceElement[] stack() {
        return strand.stack();
    }
}
