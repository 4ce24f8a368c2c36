package io.tempo.simulator;

import io.tempo.Tempo;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** Checks in real time whether the thread that has the turn is blocked outside Tempo, and if so passes the turn on. */
final class Watchdog implements Runnable {
    private static final long CHECK_INTERVAL_NANOS = 1_000_000;

    /**
     * A thread may block briefly to load a class or to print. Taking its turn away would make the run unrepeatable, so
     * the watchdog waits for this many checks, unless the run is unrepeatable already.
     */
    private static final int BLOCKED_CHECKS_AT_FIRST = 100;

    private static final int BLOCKED_CHECKS_LATER = 2;
    private static final Duration LONG_TURN = Duration.ofSeconds(30);

    private final Engine engine;
    private final Thread thread =
            Thread.ofPlatform().name("tempo-simulator").daemon().unstarted(this);
    private final AtomicBoolean hasSeenUnscheduledThread = new AtomicBoolean();
    private boolean hasWarnedOfLongTurn;

    Watchdog(Engine engine) {
        this.engine = engine;
    }

    void start() {
        thread.start();
    }

    void wake() {
        LockSupport.unpark(thread);
    }

    @Override
    public void run() {
        Engine.Turn watched = null;
        long sinceNanos = 0;
        int blockedChecks = 0;
        while (!engine.isClosed()) {
            LockSupport.parkNanos(CHECK_INTERVAL_NANOS);
            Engine.Turn turn = engine.turn();
            if (turn == null) {
                engine.forceNextTurn(null);
            } else if (!turn.equals(watched)) {
                watched = turn;
                sinceNanos = System.nanoTime();
                blockedChecks = 0;
            } else if (turn.simulated().thread.getState() == Thread.State.RUNNABLE) {
                blockedChecks = 0;
                warnIfLong(turn, System.nanoTime() - sinceNanos);
            } else if (++blockedChecks
                    >= (hasSeenUnscheduledThread.get() ? BLOCKED_CHECKS_LATER : BLOCKED_CHECKS_AT_FIRST)) {
                warnOfUnscheduledThread(
                        "The thread \"" + turn.simulated().thread.getName() + "\" blocks outside Tempo");
                engine.forceNextTurn(turn);
            }
        }
    }

    void warnOfUnscheduledThread(String what) {
        if (!hasSeenUnscheduledThread.getAndSet(true)) {
            LoggerFactory.getLogger(Tempo.class)
                    .warn("{}. The simulation goes on, but its seed no longer decides every choice.", what);
        }
    }

    private void warnIfLong(Engine.Turn turn, long nanos) {
        if (nanos > LONG_TURN.toNanos() && !hasWarnedOfLongTurn) {
            hasWarnedOfLongTurn = true;
            LoggerFactory.getLogger(Tempo.class)
                    .warn(
                            "The thread \"{}\" has run for {} s without waiting in Tempo. In a simulation no chare runs meanwhile, so if it spins until one acts, it never ends.",
                            turn.simulated().thread.getName(),
                            LONG_TURN.toSeconds());
        }
    }
}
