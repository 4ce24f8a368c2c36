package io.tempo.internal.team;

import io.tempo.internal.collective.base.LentArrays;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Wait;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that the leader of a rendezvous offers to the members that wait for it. Each block of the team has a range of the
 * tasks, in the order of the slots. A member begins with that of its own block, so a task that works on one member's array
 * mostly runs on the core that has the array in its cache.
 */
final class SharedWork {
    /** Keeps the counters of two ranges in different cache lines. */
    private static final int PADDING = 16;

    private final int count;
    private final int blocks;
    private final IntConsumer task;
    private final AtomicIntegerArray claimed;
    private final AtomicInteger unfinished;
    private final Signal<Boolean> done = new Signal<>();

    /** Null unless the tasks work on the members' own arrays. */
    private final @Nullable LentArrays lent;

    private volatile boolean hasTasks = true;
    private volatile @Nullable Throwable thrownByTask;

    SharedWork(int count, int blocks, IntConsumer task, @Nullable LentArrays lent) {
        this.lent = lent;
        this.count = count;
        this.blocks = blocks;
        this.task = task;
        this.claimed = new AtomicIntegerArray(blocks * PADDING);
        this.unfinished = new AtomicInteger(count);
    }

    boolean hasTasks() {
        return hasTasks;
    }

    /** Runs tasks until none is left to claim. What a task throws goes to the leader. */
    void help(int ownBlock) {
        boolean mayRun = lent == null || lent.beginUse();
        int finished = 0;
        try {
            for (int distance = 0; distance < blocks && hasTasks; distance++) {
                finished += runRange((ownBlock + distance) % blocks, mayRun);
            }
            hasTasks = false;
        } finally {
            if (lent != null && mayRun) {
                lent.endUse();
            }
        }
        if (finished > 0 && unfinished.addAndGet(-finished) == 0) {
            done.fire(true);
        }
    }

    /** Returns the number of tasks that it has claimed. */
    private int runRange(int block, boolean mayRun) {
        int first = (int) ((long) count * block / blocks);
        int length = (int) ((long) count * (block + 1) / blocks) - first;
        int finished = 0;
        for (int next; (next = claimed.getAndIncrement(block * PADDING)) < length; finished++) {
            try {
                if (mayRun && thrownByTask == null && (lent == null || !lent.isRecalled())) {
                    task.accept(first + next);
                }
            } catch (RuntimeException | Error thrown) {
                thrownByTask = thrown;
            }
        }
        return finished;
    }

    /** Helps, and then waits for the tasks that others have claimed. */
    void finish(Waiter leader, int ownBlock, Wait wait) {
        help(ownBlock);
        if (unfinished.get() > 0 && !leader.strand().spinUntil(done::hasFired)) {
            leader.await(done, wait);
        }
        if (thrownByTask instanceof RuntimeException exception) {
            throw exception;
        }
        if (thrownByTask instanceof Error error) {
            throw error;
        }
    }
}
