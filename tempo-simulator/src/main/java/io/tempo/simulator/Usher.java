package io.tempo.simulator;

import io.tempo.Tempo;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** Watches, in real time, for a thread that holds the turn while it blocks outside Tempo, and moves the turn on. */
final class Usher implements Runnable {
    private static final long LOOK_NANOS = 1_000_000;

    /** A thread may block for a moment to load a class or to print, and that must not cost the run its one schedule. */
    private static final int BLOCKED_LOOKS_AT_FIRST = 100;

    private static final int BLOCKED_LOOKS_LATER = 2;
    private static final Duration LONG_TURN = Duration.ofSeconds(30);

    private final Engine engine;
    private final Thread thread =
            Thread.ofPlatform().name("tempo-simulator").daemon().unstarted(this);
    private final AtomicBoolean hasMetOutsider = new AtomicBoolean();
    private boolean hasWarnedOfLongTurn;

    Usher(Engine engine) {
        this.engine = engine;
    }

    void start() {
        thread.start();
    }

    void call() {
        LockSupport.unpark(thread);
    }

    @Override
    public void run() {
        Engine.Turn watched = null;
        long sinceNanos = 0;
        int blockedLooks = 0;
        while (!engine.isClosed()) {
            LockSupport.parkNanos(LOOK_NANOS);
            Engine.Turn turn = engine.turn();
            if (turn == null) {
                engine.intervene(null);
            } else if (!turn.equals(watched)) {
                watched = turn;
                sinceNanos = System.nanoTime();
                blockedLooks = 0;
            } else if (turn.runner().thread.getState() == Thread.State.RUNNABLE) {
                blockedLooks = 0;
                warnIfLong(turn, System.nanoTime() - sinceNanos);
            } else if (++blockedLooks >= (hasMetOutsider.get() ? BLOCKED_LOOKS_LATER : BLOCKED_LOOKS_AT_FIRST)) {
                warnOfOutsider("The thread \"" + turn.runner().thread.getName() + "\" blocks outside Tempo");
                engine.intervene(turn);
            }
        }
    }

    void warnOfOutsider(String what) {
        if (!hasMetOutsider.getAndSet(true)) {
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
                            turn.runner().thread.getName(),
                            LONG_TURN.toSeconds());
        }
    }
}
