package io.tempo.internal.scheduler;

import io.tempo.spi.CoreWaitListener;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Measures how long the threads of one real node wait for a core. It exists only in a job that is profiled or traced. */
public final class CoreWaits {
    /** Even a free core takes some microseconds to begin a thread, so a shorter wait is not reported. */
    public static final long SHORTEST_NANOS = 20_000;

    private static final ThreadLocal<@Nullable TimedTask> CURRENT = new ThreadLocal<>();

    final Scheduler scheduler;
    private final long originNanos;
    private final CoreWaitListener listener;

    /**
     * The thread that has started the job, and so drives the main chare as a rule. Other threads of the program get no
     * timer, since each would keep a file open.
     */
    private final Thread mainThread = Thread.currentThread();

    private final PreemptionTimer mainTimer;

    /** A strand's task, with what is measured of its thread. */
    final class TimedTask implements Runnable {
        final Runnable task;
        private final PreemptionTimer timer = new PreemptionTimer(listener, originNanos);

        /** It is written before the thread starts. */
        private long startedNanos;

        /** Zero once the wait before it is reported. */
        private long beganNanos;

        private TimedTask(Runnable task) {
            this.task = task;
        }

        void onStart() {
            startedNanos = scheduler.nowNanos();
        }

        @Override
        public void run() {
            CURRENT.set(this);
            beganNanos = timer.restart(scheduler.nowNanos(), true);
            task.run();
        }

        /** The listener cannot tell whose thread this is until the task has set itself up, so this comes late. */
        private void reportFirstWait() {
            long endNanos = beganNanos;
            if (endNanos != 0) {
                beganNanos = 0;
                report(startedNanos, endNanos);
            }
        }

        private boolean belongsTo(CoreWaits waits) {
            return waits.equals(CoreWaits.this);
        }
    }

    CoreWaits(Scheduler scheduler, long originNanos, CoreWaitListener listener) {
        this.originNanos = originNanos;
        this.scheduler = scheduler;
        this.listener = listener;
        // Otherwise the first chare would load the classes for this, and seem to compute meanwhile.
        CarrierTime.totalNanos();
        this.mainTimer = new PreemptionTimer(listener, originNanos);
    }

    Strand newStrand(Runnable task, Function<Runnable, Strand> factory) {
        TimedTask timed = new TimedTask(task);
        return new TimedStrand(factory.apply(timed), this, timed);
    }

    Strand wrapBorrowed(Strand borrowed) {
        return new TimedStrand(borrowed, this, null);
    }

    /** Ends the caller's stretch of computing, begins the next, and returns the time between them. */
    long endStretch() {
        PreemptionTimer timer = timerOfCaller();
        long nowNanos = scheduler.nowNanos();
        return timer == null ? nowNanos : timer.lap(nowNanos);
    }

    /** Begins a stretch after a wait, and returns the time. Only after a park can the caller be on another carrier. */
    long beginStretch(boolean hasParked) {
        PreemptionTimer timer = timerOfCaller();
        long nowNanos = scheduler.nowNanos();
        return timer == null ? nowNanos : timer.restart(nowNanos, hasParked);
    }

    private @Nullable PreemptionTimer timerOfCaller() {
        if (Thread.currentThread().equals(mainThread)) {
            return mainTimer;
        }
        TimedTask current = CURRENT.get();
        if (current == null || !current.belongsTo(this)) {
            return null;
        }
        current.reportFirstWait();
        return current.timer;
    }

    /** Reports that the caller could have run from one time on, and has run from the other. */
    void report(long readyNanos, long runningNanos) {
        if (runningNanos - readyNanos >= SHORTEST_NANOS) {
            listener.waitedForCore(readyNanos, runningNanos);
        }
    }
}
