package io.tempo.internal.testing;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareStoppedError;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler whose clock and strands move only when the test says so. Each strand has a thread, but only one thread runs at a time, so every run of a test takes the same course.
 */
final class ManualScheduler implements Scheduler {
    // A semaphore hands each turn over, which also makes all fields visible to the next thread.
    private final Semaphore testsTurn = new Semaphore(0);
    private final Deque<ManualStrand> ready = new ArrayDeque<>();
    private final Set<ManualStrand> unfinished = new LinkedHashSet<>();
    private final NavigableSet<TimedTask> timed =
            new TreeSet<>(Comparator.comparingLong(TimedTask::dueNanos).thenComparingLong(TimedTask::serial));

    /** Null while the test's own thread runs. */
    private @Nullable ManualStrand current;

    private @Nullable Throwable uncaught;
    private long nowNanos;
    private long serials;
    private boolean isClosed;

    private record TimedTask(long dueNanos, long serial, Runnable task) {}

    /** Runs strands until all are parked or have ended. What one of them has not caught fails the test. */
    void runStrands() {
        while (!ready.isEmpty()) {
            giveTurnTo(ready.remove());
            if (uncaught != null) {
                throw new AssertionError("A strand threw.", uncaught);
            }
        }
    }

    private void giveTurnTo(ManualStrand strand) {
        current = strand;
        strand.turn.release();
        testsTurn.acquireUninterruptibly();
        current = null;
    }

    /** Moves the clock to the next timed task and runs it. If none is due by the limit, it moves there and returns false. */
    boolean runNextTask(long limitNanos) {
        if (timed.isEmpty() || timed.first().dueNanos > limitNanos) {
            nowNanos = limitNanos;
            return false;
        }
        TimedTask next = timed.removeFirst();
        nowNanos = next.dueNanos;
        next.task.run();
        return true;
    }

    @Override
    public long nowNanos() {
        return nowNanos;
    }

    @Override
    public Strand newStrand(String name, Runnable task) {
        return new ManualStrand(name, task);
    }

    @Override
    public Strand borrowedStrand() {
        return new ManualStrand("borrowed", null);
    }

    @Override
    public int runnable() {
        return ready.size() + (current == null ? 0 : 1);
    }

    @Override
    public @Nullable Runnable currentTask() {
        return current == null ? null : current.task;
    }

    @Override
    public Runnable after(long delayNanos, Runnable task) {
        TimedTask entry = new TimedTask(nowNanos + Math.max(0, delayNanos), serials++, task);
        timed.add(entry);
        return () -> timed.remove(entry);
    }

    @Override
    public boolean isSimulated() {
        return true;
    }

    /** Unwinds the strands that still wait, so that no thread outlives its test. */
    @Override
    public void close() {
        isClosed = true;
        while (!unfinished.isEmpty()) {
            giveTurnTo(unfinished.iterator().next());
        }
    }

    private final class ManualStrand implements Strand {
        private final Semaphore turn = new Semaphore(0);

        // Both are null for a borrowed strand.
        private final @Nullable Runnable task;
        private final @Nullable Thread thread;

        /** The strand whose thread parked here last. It is another one only if this one is borrowed. */
        private @Nullable ManualStrand parker;

        private @Nullable Wait wait;
        private boolean hasDeadline;
        private boolean isWoken;
        private int parks;

        ManualStrand(String name, @Nullable Runnable task) {
            this.task = task;
            this.thread = task == null ? null : Thread.ofVirtual().name(name).unstarted(this::run);
        }

        private void run() {
            turn.acquireUninterruptibly();
            try {
                requireNonNull(task).run();
            } catch (Throwable thrown) {
                uncaught = thrown;
            } finally {
                unfinished.remove(this);
                testsTurn.release();
            }
        }

        @Override
        public void start() {
            unfinished.add(this);
            ready.add(this);
            requireNonNull(thread).start();
        }

        @Override
        public void park(Wait reason, long deadlineNanos) {
            ManualStrand caller = current;
            if (caller == null) {
                throw new AssertionError(
                        "The test's own thread would wait " + reason.describe() + ". Use ManualCluster.call.");
            }
            if (!isWoken && !isClosed && !Thread.currentThread().isInterrupted()) {
                parker = caller;
                wait = reason;
                parks++;
                hasDeadline = deadlineNanos != NO_DEADLINE;
                Runnable cancelTimeout = hasDeadline ? after(deadlineNanos - nowNanos, this::wake) : () -> {};
                testsTurn.release();
                caller.turn.acquireUninterruptibly();
                cancelTimeout.run();
            }
            isWoken = false;
            if (isClosed) {
                throw new ChareStoppedError("The test is over.");
            }
        }

        @Override
        public void wake() {
            isWoken = true;
            if (wait != null) {
                wait = null;
                ready.add(requireNonNull(parker));
            }
        }

        @Override
        public void interrupt() {
            if (thread != null) {
                thread.interrupt();
            }
            wake();
        }

        @Override
        public boolean isCurrent() {
            return Thread.currentThread().equals(thread);
        }

        @Override
        public boolean spinUntil(BooleanSupplier isReady) {
            return isReady.getAsBoolean();
        }

        @Override
        public void idle() {}

        @Override
        public @Nullable Wait waiting() {
            return wait;
        }

        @Override
        public int parksIfStuck() {
            return wait != null && !hasDeadline ? parks : -1;
        }

        @Override
        public StackTraceElement[] stack() {
            return parker == null
                    ? new StackTraceElement[0]
                    : requireNonNull(parker.thread).getStackTrace();
        }
    }
}
