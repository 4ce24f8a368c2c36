package io.tempo.spi;

import io.tempo.internal.scheduler.VirtualThreadScheduler;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Supplies threads and time. The runtime starts threads and reads the clock only through this interface, so that the
 * simulator can replace both. Its threads are called {@link Strand}s. Any thread of the node may call it.
 */
public interface Scheduler extends AutoCloseable {
    /** The deadline of a wait with no timeout. */
    long NO_DEADLINE = Long.MAX_VALUE;

    /** Returns the scheduler of real runs: virtual threads, and a clock that reads zero at {@code jobStart}. */
    static Scheduler onVirtualThreads(Instant jobStart) {
        return new VirtualThreadScheduler(jobStart);
    }

    /** Returns the time since the job began. It never goes back. */
    long nowNanos();

    /**
     * Reads a clock for measuring load. Between two readings with no wait in between, it advances by the time that the
     * caller spent computing.
     */
    default long busyNanos() {
        return nowNanos();
    }

    /** Returns how many strands can run at the same moment. */
    default int parallelism() {
        return 1;
    }

    /** Makes a strand that will run {@code task} once it is started. It can be woken and interrupted before that. */
    Strand newStrand(String name, Runnable task);

    /**
     * As {@link #newStrand}, for short-lived work of the runtime that must advance while chares keep every core busy.
     */
    default Strand newBackgroundStrand(String name, Runnable task) {
        return newStrand(name, task);
    }

    /**
     * Runs {@code task} once a core is free, or has been through the strands that now wait for one. Until it has run, the
     * task counts as a {@link #runnable} strand. It must not block, and never runs inside this call.
     */
    default void whenCoreIsFree(Runnable task) {
        newStrand("dispatcher", task).start();
    }

    /** Makes a strand that has no thread of its own. Any existing thread can park on it, one thread at a time. */
    Strand borrowedStrand();

    /**
     * Returns the number of strands with a task that have started, and are neither parked nor ended. It is exact only
     * while that number does not change.
     */
    int runnable();

    /** Returns the task of the strand from {@link #newStrand} that the caller runs, or null on any other thread. */
    @Nullable
    Runnable currentTask();

    /**
     * Runs {@code task} after a delay, even while chares keep every core busy. The task must not block.
     *
     * @return an action that cancels the task, if it has not begun
     */
    Runnable after(long delayNanos, Runnable task);

    /**
     * As {@link #after}, for a task that only monitors the job. A virtual clock does not advance just to run it. If the
     * delay is under a second, the task may be put off until nothing else can happen.
     */
    default void whenIdle(long delayNanos, Runnable task) {
        after(delayNanos, task);
    }

    /** Tells whether the clock is a virtual one, which all nodes share. */
    default boolean isSimulated() {
        return false;
    }

    /** Marks the start of a Tempo call, where a simulation may let others run first. The caller holds no lock. */
    default void beginCall() {}

    /** Lets the caller's computing take this long on a virtual clock. The caller holds no lock. */
    default void declareWork(long nanos) {}

    /**
     * Has the scheduler measure how long its threads wait for a core, and tell {@code listener}. It is called at most
     * once, before any strand is made, and only if the job is profiled or traced.
     */
    default void reportCoreWaitsTo(CoreWaitListener listener) {}

    /**
     * As {@link #nowNanos}, for the start or the end of an event that is recorded. It may first tell the {@link
     * CoreWaitListener} of the caller's waits so far, and no span that it tells of later crosses this time.
     */
    default long eventNanos() {
        return nowNanos();
    }

    /** Called on node 0 when the program is done and the job begins to close. */
    default void onClosing() {}

    /** Cancels the tasks that are not yet due, and any that are scheduled later. */
    @Override
    void close();
}
