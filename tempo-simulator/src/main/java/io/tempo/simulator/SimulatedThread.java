package io.tempo.simulator;

import org.jspecify.annotations.Nullable;

/** The engine's state for one thread. The engine's lock guards its fields. */
final class SimulatedThread {
    /** Orders the threads by when they started. */
    long number;

    /** Null for a thread of the host program. */
    final @Nullable SimulatedNode node;

    final Thread thread;

    /** Null for a thread of the host program, which the engine does not start. */
    final @Nullable Runnable task;

    boolean hasStarted;
    boolean isReady;
    boolean isWaitingForTurn;

    /**
     * An interrupt is delayed until the thread's turn. Otherwise the JVM, and not the seed, would decide when it is
     * noticed.
     */
    boolean isToBeInterrupted;

    long lastTurnNanos = -1;
    int turnsInInstant;
    int emptyPolls;

    // Only the thread itself uses these two fields, which are in real time.
    long resumedAtNanos = System.nanoTime();
    long unchargedNanos;

    /** The virtual time that this thread has spent computing. */
    long workedNanos;

    private Runnable body = () -> {};

    SimulatedThread(Thread host) {
        this.node = null;
        this.thread = host;
        this.task = null;
        this.hasStarted = true;
    }

    SimulatedThread(SimulatedNode node, String name, Runnable task) {
        this.node = node;
        this.task = task;
        this.thread = Thread.ofVirtual().name(name).unstarted(() -> body.run());
    }

    void start(Runnable threadBody) {
        hasStarted = true;
        body = threadBody;
        thread.start();
    }
}
