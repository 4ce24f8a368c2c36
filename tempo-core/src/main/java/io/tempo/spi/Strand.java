package io.tempo.spi;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread that a {@link Scheduler} manages: a virtual thread in a real run, and a simulated one in the simulator. Only
 * its own thread may park or spin on it. Any thread may wake it.
 */
public interface Strand {
    /** Begins the task of a strand from {@link Scheduler#newStrand}. */
    void start();

    /** Tells whether the caller runs this strand's task, which is never so for a borrowed strand. */
    boolean isCurrent();

    /** Busy-waits for a few microseconds, unless another strand needs the core. */
    default void linger() {}

    /** Polls {@code ready} for a moment if that is likely cheaper than parking, and tells whether it came true. */
    boolean spinUntil(BooleanSupplier ready);

    /**
     * As {@link #spinUntil(BooleanSupplier)}, for an event from another node. Between two checks it runs {@code chore},
     * which may poll the wire and so make {@code ready} true.
     */
    default boolean spinUntil(BooleanSupplier ready, Runnable chore) {
        return spinUntil(ready);
    }

    /**
     * Polls {@code ready} for up to {@code nanos}, though up to {@code queuedElsewhere} strands wait for other cores, and
     * tells whether it came true. The caller expects those strands to make it true sooner without this core's help.
     */
    default boolean spinAhead(int queuedElsewhere, long nanos, BooleanSupplier ready) {
        return spinUntil(ready);
    }

    /**
     * Suspends the caller until it is woken or interrupted, or the scheduler's clock reaches the deadline. It may also
     * return for no reason. A wake since the last park makes it return at once. The caller holds no lock.
     */
    void park(Wait reason, long deadlineNanos);

    /** Reports that the caller polled and found nothing, so that a polling loop lets other strands run. */
    void idle();

    /** Ends the current or the next park. */
    void wake();

    /** Wakes the strand and, unless it is borrowed, interrupts its thread. */
    void interrupt();

    /** Returns why the strand is parked, or null if it is not. */
    @Nullable
    Wait waiting();

    /**
     * Returns how often the strand has parked, if it is parked now with no deadline, and otherwise -1. Two equal
     * readings prove that it did not run in between.
     */
    int parksIfStuck();

    /**
     * Returns the stack of its thread, innermost frame first. For a borrowed strand that is the last thread to park.
     */
    StackTraceElement[] stack();
}
