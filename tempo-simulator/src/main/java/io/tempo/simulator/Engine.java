package io.tempo.simulator;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareStoppedError;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Gives one thread at a time the turn, and lets the seed pick the next. */
final class Engine {
    /*
     * There is no scheduler thread. Whoever gives up the turn runs the events that come next, and then wakes its
     * successor. Events run with no lock held, since they call into the runtime.
     *
     * A thread that has no turn and is not waiting for one is an outsider: a thread of the host program, or a chare that
     * lost its turn by blocking outside Tempo. It runs freely until its next wait, which the runtime's own locks allow.
     */

    /** One Tempo call in so many lets another ready thread go first. */
    private static final int CALLS_PER_SWITCH = 4;

    // Computing is free, so threads that only wake each other, or only read the clock, would stop time for ever.
    private static final int TURNS_PER_INSTANT = 10_000;
    private static final int READINGS_PER_TURN = 1_000_000;
    private static final long FORCED_ADVANCE_NANOS = 1_000_000;

    final boolean measuresComputing;

    private final SplittableRandom random;
    private final Watchdog watchdog = new Watchdog(this);
    private final Map<Thread, SimulatedThread> threads = new ConcurrentHashMap<>();

    // Guarded by this.
    private final EventQueue events = new EventQueue();
    private final List<SimulatedThread> ready = new ArrayList<>();
    private final Set<SimulatedThread> unscheduled = new HashSet<>();
    private long turns;

    private volatile @Nullable SimulatedThread holder;

    /** From the moment that one thread begins to give up the turn until the next runs its own code. */
    private volatile boolean isPassingTurn;

    private volatile boolean isClosed;
    private int readingsInTurn;

    Engine(SplittableRandom random, boolean measuresComputing) {
        this.random = random;
        this.measuresComputing = measuresComputing;
    }

    /** Gives the caller the first turn. */
    synchronized void open() {
        SimulatedThread first = new SimulatedThread(Thread.currentThread());
        threads.put(first.thread, first);
        holder = first;
        watchdog.start();
    }

    /** Returns the calling thread's runner. */
    SimulatedThread current() {
        SimulatedThread known = holder;
        return known != null && known.thread.equals(Thread.currentThread())
                ? known
                : threads.computeIfAbsent(Thread.currentThread(), this::registerHostThread);
    }

    private SimulatedThread registerHostThread(Thread host) {
        if (!isClosed) {
            watchdog.warnOfUnscheduledThread("The thread \"" + host.getName() + "\" of the program calls Tempo");
        }
        return new SimulatedThread(host);
    }

    long now() {
        return events.now();
    }

    /** As {@link #now}, for a reader that may be waiting for it to change. */
    long readClock() {
        if (++readingsInTurn >= READINGS_PER_TURN) {
            synchronized (this) {
                readingsInTurn -= READINGS_PER_TURN / 100;
                events.skip(FORCED_ADVANCE_NANOS);
            }
        }
        return events.now();
    }

    long after(long delayNanos) {
        return events.after(delayNanos);
    }

    /** Returns what cancels the event. */
    synchronized Runnable at(long atNanos, Runnable action) {
        EventQueue.Event event = events.add(atNanos, action);
        wakeWatchdogIfIdle();
        return () -> {
            synchronized (this) {
                events.remove(event);
            }
        };
    }

    synchronized void whenIdle(long delayNanos, Runnable action) {
        events.addIdleTask(delayNanos, action);
    }

    synchronized void makeReady(SimulatedThread simulated) {
        if (isClosed && !simulated.hasStarted) {
            start(simulated);
        } else if (!simulated.isReady && (simulated.isWaitingForTurn || !simulated.hasStarted)) {
            simulated.isReady = true;
            ready.add(simulated);
            wakeWatchdogIfIdle();
        }
    }

    private void wakeWatchdogIfIdle() {
        if (holder == null) {
            watchdog.wake();
        }
    }

    synchronized void interrupt(SimulatedThread simulated) {
        if (simulated.isWaitingForTurn || !simulated.hasStarted) {
            simulated.isToBeInterrupted = true;
        } else {
            simulated.thread.interrupt();
        }
    }

    /** Has every thread that waits on a dead node run once more, to unwind. */
    synchronized void wakeThreadsOf(SimulatedNode dead) {
        threads.values().stream()
                .filter(simulated -> simulated.node == null ? dead.index == 0 : simulated.node.equals(dead))
                .sorted(Comparator.comparingLong(simulated -> simulated.number))
                .forEach(this::makeReady);
    }

    /** Lets another ready thread go first, now and then. */
    void offerTurn(SimulatedThread simulated) {
        synchronized (this) {
            if (!simulated.equals(holder)
                    || (ready.isEmpty() && !events.hasDue())
                    || random.nextInt(CALLS_PER_SWITCH) != 0) {
                return;
            }
        }
        suspend(simulated, () -> makeReady(simulated), () -> {});
    }

    /** Suspends the caller until a time, whoever wakes it. */
    void sleepUntil(SimulatedThread simulated, long atNanos) {
        suspend(simulated, () -> at(atNanos, () -> makeReady(simulated)), () -> {});
    }

    /**
     * Suspends the caller until it has been made ready and picked.
     *
     * @param arrange says who makes it ready. It runs under the lock, so that no outsider's wake-up can come between.
     * @param onInterrupt runs when somebody outside the simulation interrupts the thread
     */
    void suspend(SimulatedThread simulated, Runnable arrangeWakeUp, Runnable onInterrupt) {
        boolean hasTurn;
        boolean isInterrupted = Thread.interrupted();
        simulated.unchargedNanos += measuresComputing ? System.nanoTime() - simulated.resumedAtNanos : 0;
        synchronized (this) {
            hasTurn = simulated.equals(holder);
            isPassingTurn |= hasTurn;
            unscheduled.remove(simulated);
            simulated.isWaitingForTurn = true;
            arrangeWakeUp.run();
        }
        if (hasTurn) {
            passTurn();
        }
        while (!simulated.equals(holder) && !isClosed) {
            LockSupport.park(this);
            if (Thread.interrupted()) {
                isInterrupted = true;
                onInterrupt.run();
            }
        }
        resume(simulated, isInterrupted);
    }

    private synchronized void resume(SimulatedThread simulated, boolean isInterrupted) {
        simulated.isWaitingForTurn = false;
        isPassingTurn = false;
        if (isInterrupted || simulated.isToBeInterrupted) {
            simulated.isToBeInterrupted = false;
            simulated.thread.interrupt();
        }
        simulated.resumedAtNanos = measuresComputing ? System.nanoTime() : 0;
    }

    private void start(SimulatedThread simulated) {
        simulated.number = turns;
        threads.put(simulated.thread, simulated);
        simulated.isWaitingForTurn = true;
        simulated.start(() -> runToEnd(simulated));
    }

    private void runToEnd(SimulatedThread simulated) {
        resume(simulated, false);
        try {
            requireNonNull(simulated.task).run();
        } catch (ChareStoppedError stopped) {
            if (!requireNonNull(simulated.node).isDead()) {
                throw stopped;
            }
        } finally {
            boolean hasTurn;
            synchronized (this) {
                hasTurn = simulated.equals(holder);
                isPassingTurn |= hasTurn;
                unscheduled.remove(simulated);
                threads.remove(simulated.thread);
            }
            if (hasTurn) {
                Thread.interrupted();
                passTurn();
            }
        }
    }

    private void passTurn() {
        for (Runnable event = pick(); event != null; event = pick()) {
            try {
                event.run();
            } catch (RuntimeException | Error e) {
                Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), e);
            }
        }
    }

    /** Returns the next event, or null once the turn has gone to a thread or to nobody. */
    private synchronized @Nullable Runnable pick() {
        readingsInTurn = 0;
        if (isClosed || (ready.isEmpty() && !events.hasDue() && !events.advance(!unscheduled.isEmpty()))) {
            holder = null;
            isPassingTurn = false;
            return null;
        }
        int choice = random.nextInt(ready.size() + (events.hasDue() ? 1 : 0));
        if (choice == ready.size()) {
            return events.takeDue();
        }
        Collections.swap(ready, choice, ready.size() - 1);
        giveTurn(ready.removeLast());
        return null;
    }

    private void giveTurn(SimulatedThread next) {
        next.isReady = false;
        next.turnsInInstant = next.lastTurnNanos == events.now() ? next.turnsInInstant + 1 : 0;
        next.lastTurnNanos = events.now();
        if (next.turnsInInstant == TURNS_PER_INSTANT) {
            events.skip(FORCED_ADVANCE_NANOS);
        }
        events.noteProgress();
        turns++;
        boolean isNew = !next.hasStarted;
        // It counts as running from now, so that nothing makes it ready a second time.
        next.isWaitingForTurn = false;
        holder = next;
        if (isNew) {
            start(next);
            next.isWaitingForTurn = false;
        } else if (!next.thread.equals(Thread.currentThread())) {
            LockSupport.unpark(next.thread);
        }
    }

    /** A thread that runs the program's code, and the number of its turn. */
    record Turn(SimulatedThread simulated, long number) {}

    /** Returns null while nobody has the turn, or it is changing hands. */
    synchronized @Nullable Turn turn() {
        SimulatedThread simulated = holder;
        return simulated == null || isPassingTurn ? null : new Turn(simulated, turns);
    }

    /** Takes the turn from a thread that keeps it without running, or takes it up if nobody has it, and hands it on. */
    void forceNextTurn(@Nullable Turn blocked) {
        synchronized (this) {
            if (blocked != null ? !blocked.equals(turn()) : holder != null || isPassingTurn) {
                return;
            }
            if (blocked != null) {
                unscheduled.add(blocked.simulated);
            }
            unscheduled.removeIf(simulated -> !simulated.thread.isAlive());
            holder = null;
            isPassingTurn = true;
        }
        passTurn();
    }

    boolean isClosed() {
        return isClosed;
    }

    /** Lets every thread that is left run freely to its end. */
    synchronized void close() {
        isClosed = true;
        holder = null;
        events.clear();
        ready.stream().filter(simulated -> !simulated.hasStarted).forEach(this::start);
        ready.clear();
        threads.keySet().forEach(LockSupport::unpark);
        watchdog.wake();
    }
}
