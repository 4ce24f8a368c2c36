package io.tempo.internal.scheduler;

import static java.util.Objects.requireNonNull;

import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A strand on a JDK thread: a virtual one of its own, one from a pool, or whichever thread borrows it. */
final class ThreadStrand implements Strand, Runnable {
    /*
     * The thread that moves the state away from PARKED counts the strand as runnable again. Usually that is the waker.
     * So a strand already counts while it queues for a carrier, and no other strand spins on the core that it needs.
     */
    private static final int RUNNING = 0;
    private static final int PARKED = 1;
    private static final int WOKEN = 2;
    private static final AtomicIntegerFieldUpdater<ThreadStrand> STATE =
            AtomicIntegerFieldUpdater.newUpdater(ThreadStrand.class, "state");

    /**
     * A spin must last longer than a sleeping core takes to wake. Otherwise two strands that answer each other, and
     * have parked once, would park every time.
     */
    private static final long SPIN_NANOS = 100_000;

    /**
     * The spin is longer while polling the wire. Linux wakes a socket's reader on the writer's core, and takes this
     * long to move one of two spinning threads to another core.
     */
    private static final long WIRE_SPIN_NANOS = 10_000_000;

    private static final long LINGER_NANOS = 5_000;
    private static final int POLLS_PER_CLOCK_READ = 32;
    private static final int FIRST_SPIN_BACKOFF = 16;
    private static final int MAX_SPIN_BACKOFF = 4096;
    private static final int MAX_BUSY_BACKOFF = 256;

    /*
     * Virtual threads have no time slices. Strands that poll, or that only wake each other, would keep the carriers
     * from a strand whose timeout is due or that the network has woken. So each spin or poll uses up some of a strand's
     * budget, and the strand gives up its carrier for a moment when the budget is spent.
     */
    private static final int YIELD_BUDGET = 8192;
    private static final int IDLE_COST = YIELD_BUDGET / 64;

    /** The strand of a thread that was made for it. Pooled and borrowed threads have none. */
    private static final ThreadLocal<@Nullable ThreadStrand> CURRENT = new ThreadLocal<>();

    private final VirtualThreadScheduler scheduler;
    private final @Nullable Runnable task;
    private @Nullable ExecutorService pool;
    private volatile @Nullable Thread thread;
    private volatile int state;
    private @Nullable Wait reason;
    private int parks;
    private boolean hasDeadline;
    private int budget = YIELD_BUDGET;
    private int spinBackoff = FIRST_SPIN_BACKOFF;
    private int waitsBeforeSpin = FIRST_SPIN_BACKOFF;

    ThreadStrand(VirtualThreadScheduler scheduler, ThreadFactory threads, String name, Runnable task) {
        this.scheduler = scheduler;
        this.task = task;
        Thread own = threads.newThread(this);
        own.setName(name);

        this.thread = own;
    }

    ThreadStrand(VirtualThreadScheduler scheduler, ExecutorService pool, Runnable task) {
        this.scheduler = scheduler;
        this.task = task;
        this.pool = pool;
    }

    ThreadStrand(VirtualThreadScheduler scheduler) {
        this.scheduler = scheduler;
        this.task = null;
    }

    @SuppressWarnings("ReferenceEquality")
    static @Nullable Runnable currentTask(VirtualThreadScheduler scheduler) {
        ThreadStrand strand = CURRENT.get();
        return strand != null && strand.scheduler == scheduler ? strand.task : null;
    }

    private boolean isBorrowed() {
        return task == null;
    }

    @Override
    public void start() {
        countRunnable(1);
        try {
            if (pool != null) {
                pool.execute(this);
            } else {
                requireNonNull(thread).start();
            }
        } catch (OutOfMemoryError e) {
            countRunnable(-1);
            throw e;
        }
    }

    @Override
    public void run() {
        try {
            thread = Thread.currentThread();
            if (pool == null) {
                CURRENT.set(this);
            }
            requireNonNull(task).run();
        } catch (OutOfMemoryError e) {
            scheduler.onOutOfMemory(e);
        } finally {
            countRunnable(-1);
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean isCurrent() {
        return !isBorrowed() && thread == Thread.currentThread();
    }

    @Override
    public boolean spinUntil(BooleanSupplier ready) {
        return spin(ready, null, SPIN_NANOS);
    }

    @Override
    public boolean spinUntil(BooleanSupplier ready, Runnable poll) {
        return spin(ready, poll, WIRE_SPIN_NANOS);
    }

    @Override
    public void linger() {
        if (scheduler.hasCoresFor(isBorrowed() ? 1 : 0)) {
            for (long startNanos = System.nanoTime(); System.nanoTime() - startNanos < LINGER_NANOS; ) {
                Thread.onSpinWait();
            }
        }
    }

    @Override
    public boolean spinAhead(int queuedElsewhere, long nanos, BooleanSupplier ready) {
        // The count is read only once, since the other cores keep changing it.
        if (!scheduler.hasCoresFor(-queuedElsewhere)) {
            return false;
        }
        for (long startNanos = System.nanoTime(); !pollBriefly(ready, null); ) {
            if (System.nanoTime() - startNanos > nanos) {
                return false;
            }
        }
        return true;
    }

    private static boolean pollBriefly(BooleanSupplier ready, @Nullable Runnable poll) {
        for (int attempt = 0; attempt < POLLS_PER_CLOCK_READ; attempt++) {
            if (ready.getAsBoolean()) {
                return true;
            }
            if (poll == null) {
                Thread.onSpinWait();
            } else {
                poll.run();
            }
        }
        return false;
    }

    private boolean spin(BooleanSupplier ready, @Nullable Runnable poll, long spinNanos) {
        spendBudget(1);
        if (waitsBeforeSpin > 0) {
            waitsBeforeSpin--;
            return false;
        }
        long startNanos = 0;
        while (scheduler.hasCoresFor(isBorrowed() ? 1 : 0)) {
            if (pollBriefly(ready, poll)) {
                spinBackoff = 1;
                return true;
            }
            long nowNanos = System.nanoTime();
            if (startNanos == 0) {
                startNanos = nowNanos;
            } else if (nowNanos - startNanos > spinNanos) {
                // The spin was in vain, so spin more rarely from now on. In a ring of chares, for example, few strands
                // are runnable and yet no answer comes soon.
                waitsBeforeSpin = spinBackoff - 1;
                spinBackoff = Math.min(MAX_SPIN_BACKOFF, spinBackoff * 8);
                return false;
            }
        }
        // The count has a part for each carrier, and reading those slows them down. So while the cores are taken, look
        // more rarely.
        if (spinBackoff < MAX_BUSY_BACKOFF) {
            spinBackoff++;
        }
        waitsBeforeSpin = Math.min(spinBackoff, MAX_BUSY_BACKOFF) / 4;
        return false;
    }

    @Override
    public void park(Wait reason, long deadlineNanos) {
        if (isBorrowed()) {
            thread = Thread.currentThread();
        }
        this.reason = reason;
        parks = (parks + 1) & Integer.MAX_VALUE;
        hasDeadline = deadlineNanos != Scheduler.NO_DEADLINE;
        if (STATE.compareAndSet(this, RUNNING, PARKED)) {
            countRunnable(-1);
            if (deadlineNanos == Scheduler.NO_DEADLINE) {
                LockSupport.park(reason);
            } else {
                LockSupport.parkNanos(reason, deadlineNanos - scheduler.nowNanos());
            }
        }
        if (STATE.getAndSet(this, RUNNING) == PARKED) {
            countRunnable(1);
        }
        this.reason = null;
    }

    @Override
    public void idle() {
        spendBudget(IDLE_COST);
    }

    private void spendBudget(int cost) {
        budget -= cost;
        if (budget <= 0) {
            budget = YIELD_BUDGET;
            if (Thread.currentThread().isVirtual()) {
                // Thread.yield() would not do: it runs this thread again ahead of those woken from outside.
                LockSupport.parkNanos(1);
            }
        }
    }

    @Override
    public void wake() {
        if (STATE.getAndSet(this, WOKEN) == PARKED) {
            countRunnable(1);
            LockSupport.unpark(thread);
        }
    }

    @Override
    public void interrupt() {
        if (!isBorrowed() && pool == null) {
            requireNonNull(thread).interrupt();
        }
        wake();
    }

    @Override
    public @Nullable Wait waiting() {
        return state == PARKED ? reason : null;
    }

    @Override
    public int parksIfStuck() {
        if (state != PARKED) {
            return -1;
        }
        int seen = parks;
        return hasDeadline || requireNonNull(thread).isInterrupted() || state != PARKED ? -1 : seen;
    }

    @Override
    public StackTraceElement[] stack() {
        Thread known = thread;
        return known == null ? new StackTraceElement[0] : known.getStackTrace();
    }

    /** A borrowed strand is not counted, since its thread may be doing anything between two waits. */
    private void countRunnable(int change) {
        if (!isBorrowed()) {
            scheduler.addRunnable(change);
        }
    }
}
