package io.tempo.internal.sync;

import io.tempo.internal.scheduler.ComputeTimer;
import io.tempo.internal.scheduler.ForwardingStrand;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.function.BooleanSupplier;

/**
 * Wraps a strand, and stops a {@link ComputeTimer} whenever the strand parks or spins. Only the strand's own thread reads
 * it.
 */
public final class Stopwatch extends ForwardingStrand {
    private final ComputeTimer timer;
    private long lapNanos;

    public Stopwatch(Strand strand, ComputeTimer timer) {
        super(strand);
        this.timer = timer;
    }

    /** Returns the computing time since the last call. The first call starts the timer. */
    public long lap() {
        long nanos = lapNanos + timer.stop();
        lapNanos = 0;
        timer.start();
        return nanos;
    }

    @Override
    protected boolean waiting(BooleanSupplier wait) {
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
}
