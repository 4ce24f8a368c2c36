package io.tempo.internal.sync;

import io.tempo.internal.scheduler.ComputeTimer;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a strand, and stops a {@link ComputeTimer} whenever the strand parks or spins. Only the strand's own thread reads
 * it.
 */
public final class Stopwatch implements Strand {
    private final Strand strand;
    private final ComputeTimer timer;
    private long lapNanos;

    public Stopwatch(Strand strand, ComputeTimer timer) {
        this.strand = strand;
        this.timer = timer;
    }

    /** Returns the computing time since the last call. The first call starts the timer. */
    public long lap() {
        long nanos = lapNanos + timer.stop();
        lapNanos = 0;
        timer.start();
        return nanos;
    }

    private boolean waiting(BooleanSupplier wait) {
        if (!timer.isRunning()) {
            return wait.getAsBoolean();
        }
        lapNanos += timer.stop();
        try {
            return wait.getAsBoolean();
        } finally {
            timer.start();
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
