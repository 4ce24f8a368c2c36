package io.tempo.internal.scheduler;

import io.tempo.internal.heap.Headroom;
import io.tempo.internal.heap.HeapAwareScheduler;
import io.tempo.spi.CoreWaitListener;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs chares on virtual threads, and timers on one platform thread that busy chares cannot starve. */
public final class VirtualThreadScheduler implements Scheduler, HeapAwareScheduler {
    /** A detour wakes two threads and costs about 50 µs, which is a hundredth of this. */
    private static final long DETOUR_PERIOD_NANOS = 5_000_000;

    private final long originNanos;
    private final int cores = Runtime.getRuntime().availableProcessors();
    private final ThreadFactory threads = Thread.ofVirtual().factory();
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("tempo-timer").daemon().factory(), new ThreadPoolExecutor.DiscardPolicy());

    private final ExecutorService background = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("tempo-background").daemon().factory());

    private final RunnableCount runnable = new RunnableCount();

    private volatile long lastDetourNanos;
    private volatile @Nullable CoreWaits coreWaits;
    private volatile @Nullable Headroom headroom;
    private volatile @Nullable Runnable onTaskLost;

    public VirtualThreadScheduler(Instant jobStart) {
        timer.setRemoveOnCancelPolicy(true);
        originNanos = System.nanoTime()
                - Math.max(0, Duration.between(jobStart, Instant.now()).toNanos());
    }

    @Override
    public void guard(Headroom ofNode, Runnable onLoss) {
        headroom = ofNode;
        onTaskLost = onLoss;
    }

    @Override
    public long nowNanos() {
        return System.nanoTime() - originNanos;
    }

    @Override
    public int parallelism() {
        return cores;
    }

    @Override
    public Strand newStrand(String name, Runnable task) {
        CoreWaits waits = coreWaits;
        return waits == null
                ? new ThreadStrand(this, threads, name, task)
                : waits.newStrand(task, timed -> new ThreadStrand(this, threads, name, timed));
    }

    @Override
    public Strand newBackgroundStrand(String name, Runnable task) {
        return new ThreadStrand(this, background, task);
    }

    /**
     * A carrier takes threads from one of the JDK's queues until that is empty. Tasks that each call this again would keep
     * it from the strands that a timer or the network has woken. So now and then the timer's thread starts the task,
     * which puts it into another queue.
     */
    @Override
    public void whenCoreIsFree(Runnable task) {
        Strand strand = new ThreadStrand(this, threads, "dispatcher", task);
        long nowNanos = nowNanos();
        if (nowNanos - lastDetourNanos < DETOUR_PERIOD_NANOS
                || !Thread.currentThread().isVirtual()) {
            strand.start();
            return;
        }
        lastDetourNanos = nowNanos;
        addRunnable(1);
        after(0, () -> {
            strand.start();
            addRunnable(-1);
        });
    }

    @Override
    public int runnable() {
        return runnable.estimate();
    }

    @Override
    public @Nullable Runnable currentTask() {
        Runnable task = ThreadStrand.currentTask(this);
        return task instanceof CoreWaits.TimedTask timed ? timed.task : task;
    }

    @Override
    public Strand borrowedStrand() {
        CoreWaits waits = coreWaits;
        Strand borrowed = new ThreadStrand(this);
        return waits == null ? borrowed : waits.wrapBorrowed(borrowed);
    }

    @Override
    public void reportCoreWaitsTo(CoreWaitListener listener) {
        coreWaits = new CoreWaits(this, originNanos, listener);
    }

    @Override
    public long eventNanos() {
        CoreWaits waits = coreWaits;
        return waits == null ? nowNanos() : waits.endStretch();
    }

    @Override
    public Runnable after(long delayNanos, Runnable task) {
        Future<?> scheduled = timer.schedule(() -> runReporting(task), delayNanos, TimeUnit.NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    /** An idle task only inspects the job, so it is safe to run it again if it runs out of heap. */
    @Override
    public void whenIdle(long delayNanos, Runnable task) {
        Headroom known = headroom;
        after(delayNanos, known == null ? task : () -> known.runWithRetries(task));
    }

    private void runReporting(Runnable task) {
        try {
            Headroom known = headroom;
            if (known != null) {
                known.holdWhileFilling();
            }
            task.run();
        } catch (OutOfMemoryError e) {
            onOutOfMemory(e);
        } catch (RuntimeException | Error e) {
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, e);
        }
    }

    /**
     * Reports that a timer's task or a strand ran out of heap. A chare may be waiting for the work that was left
     * undone.
     */
    void onOutOfMemory(OutOfMemoryError error) {
        Runnable report = onTaskLost;
        if (report == null) {
            throw error;
        }
        report.run();
    }

    @Override
    public void close() {
        timer.shutdownNow();
        background.shutdown();
    }

    void addRunnable(int strands) {
        runnable.add(strands);
    }

    /** Tells whether every runnable strand, and {@code uncounted} more threads, can have a core. */
    boolean hasCoresFor(int uncounted) {
        return cores > 1 && runnable.estimate() + uncounted <= cores;
    }
}
