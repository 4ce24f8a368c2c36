package io.tempo.simulator;

import static java.util.Objects.requireNonNull;

import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A strand whose thread runs only in its turn. The engine's lock guards its fields. */
final class SimulatedStrand implements Strand, Runnable {
    /** Null for a borrowed strand. */
    final @Nullable Runnable task;

    private final Engine engine;
    private final SimulatedNode node;

    /** For a borrowed strand, the last thread to park. */
    private volatile @Nullable SimulatedThread owner;

    private volatile @Nullable Wait parkedFor;
    private boolean isWoken;
    private boolean hasDeadline;
    private int parks;

    SimulatedStrand(Engine engine, SimulatedNode node) {
        this.engine = engine;
        this.node = node;
        this.task = null;
    }

    SimulatedStrand(Engine engine, SimulatedNode node, String name, Runnable task) {
        this.engine = engine;
        this.node = node;
        this.task = task;
        SimulatedThread own = new SimulatedThread(node, name, this);

        this.owner = own;
    }

    @Override
    public void start() {
        countRunnable(1);
        engine.makeReady(requireNonNull(owner));
    }

    @Override
    public void run() {
        try {
            if (!node.isDead()) {
                requireNonNull(task).run();
            }
        } finally {
            countRunnable(-1);
        }
    }

    @Override
    public boolean isCurrent() {
        return task != null && requireNonNull(owner).thread.equals(Thread.currentThread());
    }

    @Override
    public boolean spinUntil(BooleanSupplier ready) {
        return false;
    }

    @Override
    public void park(Wait reason, long deadlineNanos) {
        SimulatedThread parking = engine.current();
        node.checkAlive(parking);
        parking.emptyPolls = 0;
        Runnable cancel = deadlineNanos == Scheduler.NO_DEADLINE ? () -> {} : engine.at(deadlineNanos, this::wake);
        engine.suspend(parking, () -> markParked(parking, reason, deadlineNanos), this::wake);
        cancel.run();
        synchronized (engine) {
            release();
            isWoken = false;
        }
        node.checkAlive(parking);
    }

    private void markParked(SimulatedThread parking, Wait reason, long deadlineNanos) {
        owner = parking;
        parks = (parks + 1) & Integer.MAX_VALUE;
        hasDeadline = deadlineNanos != Scheduler.NO_DEADLINE;
        if (isWoken) {
            engine.makeReady(parking);
        } else {
            parkedFor = reason;
            countRunnable(-1);
        }
    }

    private void release() {
        if (parkedFor != null) {
            parkedFor = null;
            countRunnable(1);
            engine.makeReady(requireNonNull(owner));
        }
    }

    @Override
    public void idle() {
        node.idle();
    }

    @Override
    public void wake() {
        synchronized (engine) {
            isWoken = true;
            release();
        }
    }

    @Override
    public void interrupt() {
        if (task != null) {
            engine.interrupt(requireNonNull(owner));
        }
        wake();
    }

    @Override
    public @Nullable Wait waiting() {
        return parkedFor;
    }

    @Override
    public int parksIfStuck() {
        synchronized (engine) {
            return parkedFor == null || hasDeadline ? -1 : parks;
        }
    }

    @Override
    public StackTraceElement[] stack() {
        SimulatedThread known = owner;
        return known == null ? new StackTraceElement[0] : known.thread.getStackTrace();
    }

    private void countRunnable(int change) {
        if (task != null) {
            node.runnable.addAndGet(change);
        }
    }
}
