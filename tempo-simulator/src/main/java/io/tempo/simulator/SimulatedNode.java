package io.tempo.simulator;

import io.tempo.ChareStoppedError;
import io.tempo.TempoException;
import io.tempo.spi.CoreWaitListener;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Store;
import io.tempo.spi.Strand;
import java.util.Collections;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The scheduler of one simulated node: its strands, its timers and its cores. */
final class SimulatedNode implements Scheduler {
    private static final long FIRST_IDLE_NANOS = 1000;
    private static final int IDLE_DOUBLINGS = 10;

    /** Real chares that poll, or wake each other, give up their cores now and then. So no task waits for ever. */
    private static final int MOST_LOOKS_FOR_A_CORE = 1000;

    final int index;
    final AtomicInteger runnable = new AtomicInteger();

    private final Simulation simulation;
    private final Engine engine;

    /** When each core is free again. Guarded by this. */
    private final PriorityQueue<Long> cores;

    private volatile @Nullable CoreWaitListener coreWaitListener;
    private volatile String death = "";
    private volatile boolean isDead;
    private volatile boolean isClosed;

    SimulatedNode(Simulation simulation, int index, int cores) {
        this.simulation = simulation;
        this.engine = simulation.engine;
        this.index = index;
        this.cores = new PriorityQueue<>(Collections.nCopies(cores, 0L));
    }

    SimulatedProcess process() {
        return simulation.processOf(index);
    }

    Store store() {
        return simulation.store.newClient(nanos -> {
            SimulatedThread simulated = engine.current();
            checkAlive(simulated);
            engine.sleepUntil(simulated, engine.after(nanos));
            checkAlive(simulated);
        });
    }

    /** {@code how} is a sentence for the exception that ends the node's threads. */
    void die(String how) {
        death = how;
        isDead = true;
    }

    boolean isDead() {
        return isDead;
    }

    boolean isUp() {
        return !isDead && !isClosed;
    }

    /**
     * Throws if this node is dead. Java cannot kill a thread, so the exception ends it instead. Nothing that the thread
     * sends meanwhile leaves the node.
     */
    void checkAlive(SimulatedThread simulated) {
        if (isDead) {
            if (simulated.node == null) {
                throw new TempoException(death);
            }
            throw new ChareStoppedError(death);
        }
    }

    @Override
    public long nowNanos() {
        return engine.readClock();
    }

    @Override
    public long busyNanos() {
        return engine.current().workedNanos;
    }

    @Override
    public synchronized int parallelism() {
        return cores.size();
    }

    @Override
    public boolean isSimulated() {
        return true;
    }

    @Override
    public Strand newStrand(String name, Runnable task) {
        return new SimulatedStrand(engine, this, name, task);
    }

    @Override
    public void whenCoreIsFree(Runnable task) {
        runnable.incrementAndGet();
        lookForCore(task, 1);
    }

    /** Looks a nanosecond after a core is due, when every thread that could go on has taken a core or begun to wait. */
    private void lookForCore(Runnable task, int look) {
        after(Math.min(nanosUntilCoreIsFree(), Long.MAX_VALUE - 1) + 1, () -> {
            if (nanosUntilCoreIsFree() > 0 && look < MOST_LOOKS_FOR_A_CORE) {
                lookForCore(task, look + 1);
            } else {
                task.run();
                runnable.decrementAndGet();
            }
        });
    }

    private synchronized long nanosUntilCoreIsFree() {
        return Math.max(0, cores.element() - engine.now());
    }

    @Override
    public Strand borrowedStrand() {
        return new SimulatedStrand(engine, this);
    }

    @Override
    public int runnable() {
        return runnable.get();
    }

    @Override
    public @Nullable Runnable currentTask() {
        SimulatedThread simulated = engine.current();
        return equals(simulated.node) && simulated.task instanceof SimulatedStrand strand ? strand.task : null;
    }

    @Override
    public Runnable after(long delayNanos, Runnable task) {
        return engine.at(engine.after(delayNanos), whileUp(task));
    }

    @Override
    public void whenIdle(long delayNanos, Runnable task) {
        engine.whenIdle(delayNanos, whileUp(task));
    }

    private Runnable whileUp(Runnable task) {
        return () -> {
            if (isUp()) {
                task.run();
            }
        };
    }

    @Override
    public void beginCall() {
        SimulatedThread simulated = engine.current();
        if (engine.measuresComputing) {
            long measured = simulated.unchargedNanos + System.nanoTime() - simulated.resumedAtNanos;
            declareWork(measured);
            simulated.unchargedNanos = 0;
        } else {
            engine.offerTurn(simulated);
        }
        checkAlive(simulated);
    }

    @Override
    public void declareWork(long nanos) {
        SimulatedThread simulated = engine.current();
        long readyNanos;
        long startNanos;
        long endNanos;
        synchronized (this) {
            readyNanos = engine.now();
            startNanos = Math.max(readyNanos, cores.remove());
            long busyNanos = simulation.slowdowns.durationNanos(index, startNanos, nanos);
            simulated.workedNanos += busyNanos;
            endNanos = engine.after(startNanos - readyNanos + busyNanos);
            cores.add(endNanos);
        }
        checkAlive(simulated);
        engine.sleepUntil(simulated, endNanos);
        checkAlive(simulated);
        CoreWaitListener listener = coreWaitListener;
        if (listener != null && startNanos > readyNanos) {
            listener.waitedForCore(readyNanos, startNanos);
        }
    }

    @Override
    public void reportCoreWaitsTo(CoreWaitListener listener) {
        coreWaitListener = listener;
    }

    /**
     * Charges virtual time for a poll that found nothing, and more for repeated ones, so that a polling loop lets the
     * clock move.
     */
    void idle() {
        SimulatedThread simulated = engine.current();
        checkAlive(simulated);
        engine.sleepUntil(
                simulated,
                engine.after(FIRST_IDLE_NANOS << Math.min(IDLE_DOUBLINGS, simulated.emptyPolls++ / IDLE_DOUBLINGS)));
        checkAlive(simulated);
    }

    @Override
    public void onClosing() {
        simulation.onClosing();
    }

    @Override
    public void close() {
        isClosed = true;
        if (index == 0) {
            simulation.close();
        }
    }
}
