package io.tempo.simulator;

import org.jspecify.annotations.Nullable;

/** A thread that takes turns. The engine's lock guards its fields. */
final class SimulatedThread {
    /** The order in which the engine came to know its threads. */
    long number;

    /** Null for a thread of the host program. */
    final @Nullable SimulatedNode node;

    final Thread thread;

    /** Null for a thread of the host program, which runs already. */
    final @Nullable Runnable task;

    boolean hasStarted;
    boolean isReady;
    boolean isWaitingForTurn;

    /** An interrupt is put off until the thread's turn, since the moment at which it would notice one is the JVM's choice. */
    boolean isToBeInterrupted;

    long lastTurnNanos = -1;
    int turnsInInstant;
    int emptyPolls;

    // Only its own thread uses these. They are in real time.
    long resumedAtNanos = System.nanoTime();
    long unchargedNanos;

    /** What its computing has cost on the virtual clock. */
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
