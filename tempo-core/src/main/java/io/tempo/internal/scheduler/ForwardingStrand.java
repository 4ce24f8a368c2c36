package io.tempo.internal.scheduler;

import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Wraps a strand in order to time it. A subclass says what happens around a spin, a park and an empty poll. */
public abstract class ForwardingStrand implements Strand {
    protected final Strand strand;

    protected ForwardingStrand(Strand strand) {
        this.strand = strand;
    }

    /** Runs {@code wait}, in which the caller does not compute, and returns its result. */
    protected abstract boolean waiting(BooleanSupplier wait);

    @Override
    public final boolean spinUntil(BooleanSupplier ready) {
        return waiting(() -> strand.spinUntil(ready));
    }

    @Override
    public final boolean spinUntil(BooleanSupplier ready, Runnable poll) {
        return waiting(() -> strand.spinUntil(ready, poll));
    }

    @Override
    public final boolean spinAhead(int queuedElsewhere, long nanos, BooleanSupplier ready) {
        return waiting(() -> strand.spinAhead(queuedElsewhere, nanos, ready));
    }

    @Override
    public void start() {
        strand.start();
    }

    @Override
    public final boolean isCurrent() {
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
    public final @Nullable Wait waiting() {
        return strand.waiting();
    }

    @Override
    public final int parksIfStuck() {
        return strand.parksIfStuck();
    }

    @Override
    public final StackTraceElement[] stack() {
        return strand.stack();
    }
}
