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

/**
 * Lets one thread run at a time, and picks the next one at random from the seed. The running thread has the
 * <i>turn</i>.
 */
final class Engine {
    /*
     * There is no scheduler thread. The thread that gives up the turn runs the events that are due, and then wakes the
     * next thread. Events run with no lock held, since they call into the runtime.
     *
     * A thread that neither has the turn nor waits for it is unscheduled. It is a thread of the host program, or a
     * chare that lost its turn because it blocked outside Tempo. It runs freely until it next waits in Tempo. That is
     * safe, because the runtime has locks of its own.
     */

    /** On average, one Tempo call in this many lets another ready thread go first. */
    private static final int CALLS_PER_SWITCH = 4;

    // Computing takes no virtual time, so threads that only wake each other, or only read the clock, would stop the
    // clock for ever. After this many turns or readings, the engine moves it forward.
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

    /** True from when one thread begins to give up the turn until the next thread runs its own code. */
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

    /** Returns the engine's state for the calling thread. */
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

    /** As {@link #now}, but moves the clock forward if the caller reads it in a long loop. */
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

    /** Schedules an event, and returns an action that cancels it. */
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

    /** Wakes every thread that waits on a dead node, so that it throws and ends. */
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

    /** Suspends the caller until the given time. Waking its strand does not end the sleep. */
    void sleepUntil(SimulatedThread simulated, long atNanos) {
        suspend(simulated, () -> at(atNanos, () -> makeReady(simulated)), () -> {});
    }

    /**
     * Suspends the caller until it has been made ready and has got the turn.
     *
     * @param arrangeWakeUp sets up whatever will make the caller ready. It runs under the lock, so that a wake-up from
     *     an unscheduled thread cannot be missed.
     * @param onInterrupt runs when a thread outside the simulation interrupts the caller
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

    /**
     * Picks what runs next. Returns the action if that is an event, and null if it is a thread or nothing is left to
     * run.
     */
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

    /** Returns null while no thread has the turn, or while it is being passed on. */
    synchronized @Nullable Turn turn() {
        SimulatedThread simulated = holder;
        return simulated == null || isPassingTurn ? null : new Turn(simulated, turns);
    }

    /**
     * Passes the turn on for the watchdog. {@code blocked} is the turn of a thread that blocks outside Tempo, or null
     * if no thread has the turn. It does nothing if that has changed since the watchdog checked.
     */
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
