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
    private static final long NUDGE_NANOS = 1_000_000;

    final boolean measuresComputing;

    private final SplittableRandom random;
    private final Usher usher = new Usher(this);
    private final Map<Thread, Runner> runners = new ConcurrentHashMap<>();

    // Guarded by this.
    private final Agenda agenda = new Agenda();
    private final List<Runner> ready = new ArrayList<>();
    private final Set<Runner> outsiders = new HashSet<>();
    private long turns;

    private volatile @Nullable Runner holder;

    /** From the moment that one thread begins to give up the turn until the next runs its own code. */
    private volatile boolean isHandingOn;

    private volatile boolean isClosed;
    private int readingsInTurn;

    Engine(SplittableRandom random, boolean measuresComputing) {
        this.random = random;
        this.measuresComputing = measuresComputing;
    }

    /** Gives the caller the first turn. */
    synchronized void open() {
        Runner first = new Runner(Thread.currentThread());
        runners.put(first.thread, first);
        holder = first;
        usher.start();
    }

    /** Returns the calling thread's runner. */
    Runner current() {
        Runner known = holder;
        return known != null && known.thread.equals(Thread.currentThread())
                ? known
                : runners.computeIfAbsent(Thread.currentThread(), this::admit);
    }

    private Runner admit(Thread host) {
        if (!isClosed) {
            usher.warnOfOutsider("The thread \"" + host.getName() + "\" of the program calls Tempo");
        }
        return new Runner(host);
    }

    long now() {
        return agenda.now();
    }

    /** As {@link #now}, for a reader that may be waiting for it to change. */
    long readClock() {
        if (++readingsInTurn >= READINGS_PER_TURN) {
            synchronized (this) {
                readingsInTurn -= READINGS_PER_TURN / 100;
                agenda.skip(NUDGE_NANOS);
            }
        }
        return agenda.now();
    }

    long after(long delayNanos) {
        return agenda.after(delayNanos);
    }

    /** Returns what cancels the event. */
    synchronized Runnable at(long atNanos, Runnable action) {
        Agenda.Event event = agenda.add(atNanos, action);
        callUsherIfIdle();
        return () -> {
            synchronized (this) {
                agenda.remove(event);
            }
        };
    }

    synchronized void whenIdle(long delayNanos, Runnable action) {
        agenda.addChore(delayNanos, action);
    }

    synchronized void makeReady(Runner runner) {
        if (isClosed && !runner.hasStarted) {
            start(runner);
        } else if (!runner.isReady && (runner.isWaitingForTurn || !runner.hasStarted)) {
            runner.isReady = true;
            ready.add(runner);
            callUsherIfIdle();
        }
    }

    private void callUsherIfIdle() {
        if (holder == null) {
            usher.call();
        }
    }

    synchronized void interrupt(Runner runner) {
        if (runner.isWaitingForTurn || !runner.hasStarted) {
            runner.isToBeInterrupted = true;
        } else {
            runner.thread.interrupt();
        }
    }

    /** Has every thread that waits on a dead node run once more, to unwind. */
    synchronized void evict(SimulatedNode dead) {
        runners.values().stream()
                .filter(runner -> runner.node == null ? dead.index == 0 : runner.node.equals(dead))
                .sorted(Comparator.comparingLong(runner -> runner.number))
                .forEach(this::makeReady);
    }

    /** Lets another ready thread go first, now and then. */
    void offerTurn(Runner runner) {
        synchronized (this) {
            if (!runner.equals(holder)
                    || (ready.isEmpty() && !agenda.hasDue())
                    || random.nextInt(CALLS_PER_SWITCH) != 0) {
                return;
            }
        }
        suspend(runner, () -> makeReady(runner), () -> {});
    }

    /** Suspends the caller until a time, whoever wakes it. */
    void sleepUntil(Runner runner, long atNanos) {
        suspend(runner, () -> at(atNanos, () -> makeReady(runner)), () -> {});
    }

    /**
     * Suspends the caller until it has been made ready and picked.
     *
     * @param arrange says who makes it ready. It runs under the lock, so that no outsider's wake-up can come between.
     * @param onInterrupt runs when somebody outside the simulation interrupts the thread
     */
    void suspend(Runner runner, Runnable arrange, Runnable onInterrupt) {
        boolean hasTurn;
        boolean isInterrupted = Thread.interrupted();
        runner.unchargedNanos += measuresComputing ? System.nanoTime() - runner.resumedAtNanos : 0;
        synchronized (this) {
            hasTurn = runner.equals(holder);
            isHandingOn |= hasTurn;
            outsiders.remove(runner);
            runner.isWaitingForTurn = true;
            arrange.run();
        }
        if (hasTurn) {
            handOn();
        }
        while (!runner.equals(holder) && !isClosed) {
            LockSupport.park(this);
            if (Thread.interrupted()) {
                isInterrupted = true;
                onInterrupt.run();
            }
        }
        resume(runner, isInterrupted);
    }

    private synchronized void resume(Runner runner, boolean isInterrupted) {
        runner.isWaitingForTurn = false;
        isHandingOn = false;
        if (isInterrupted || runner.isToBeInterrupted) {
            runner.isToBeInterrupted = false;
            runner.thread.interrupt();
        }
        runner.resumedAtNanos = measuresComputing ? System.nanoTime() : 0;
    }

    private void start(Runner runner) {
        runner.number = turns;
        runners.put(runner.thread, runner);
        runner.isWaitingForTurn = true;
        runner.start(() -> live(runner));
    }

    private void live(Runner runner) {
        resume(runner, false);
        try {
            requireNonNull(runner.task).run();
        } catch (ChareStoppedError stopped) {
            if (!requireNonNull(runner.node).isDead()) {
                throw stopped;
            }
        } finally {
            boolean hasTurn;
            synchronized (this) {
                hasTurn = runner.equals(holder);
                isHandingOn |= hasTurn;
                outsiders.remove(runner);
                runners.remove(runner.thread);
            }
            if (hasTurn) {
                Thread.interrupted();
                handOn();
            }
        }
    }

    private void handOn() {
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
        if (isClosed || (ready.isEmpty() && !agenda.hasDue() && !agenda.advance(!outsiders.isEmpty()))) {
            holder = null;
            isHandingOn = false;
            return null;
        }
        int choice = random.nextInt(ready.size() + (agenda.hasDue() ? 1 : 0));
        if (choice == ready.size()) {
            return agenda.takeDue();
        }
        Collections.swap(ready, choice, ready.size() - 1);
        giveTurn(ready.removeLast());
        return null;
    }

    private void giveTurn(Runner next) {
        next.isReady = false;
        next.turnsInInstant = next.lastTurnNanos == agenda.now() ? next.turnsInInstant + 1 : 0;
        next.lastTurnNanos = agenda.now();
        if (next.turnsInInstant == TURNS_PER_INSTANT) {
            agenda.skip(NUDGE_NANOS);
        }
        agenda.noteProgress();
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
    record Turn(Runner runner, long number) {}

    /** Returns null while nobody has the turn, or it is changing hands. */
    synchronized @Nullable Turn turn() {
        Runner runner = holder;
        return runner == null || isHandingOn ? null : new Turn(runner, turns);
    }

    /** Takes the turn from a thread that keeps it without running, or takes it up if nobody has it, and hands it on. */
    void intervene(@Nullable Turn wasted) {
        synchronized (this) {
            if (wasted != null ? !wasted.equals(turn()) : holder != null || isHandingOn) {
                return;
            }
            if (wasted != null) {
                outsiders.add(wasted.runner);
            }
            outsiders.removeIf(runner -> !runner.thread.isAlive());
            holder = null;
            isHandingOn = true;
        }
        handOn();
    }

    boolean isClosed() {
        return isClosed;
    }

    /** Lets every thread that is left run freely to its end. */
    synchronized void close() {
        isClosed = true;
        holder = null;
        agenda.clear();
        ready.stream().filter(runner -> !runner.hasStarted).forEach(this::start);
        ready.clear();
        runners.keySet().forEach(LockSupport::unpark);
        usher.call();
    }
}
