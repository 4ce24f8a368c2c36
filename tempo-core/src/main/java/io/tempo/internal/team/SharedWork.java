package io.tempo.internal.team;

import io.tempo.internal.collective.base.LentArrays;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Wait;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Tasks that the leader of a rendezvous offers to the members that wait for it. */
final class SharedWork {
    private final int count;
    private final IntConsumer task;
    private final AtomicInteger claimed = new AtomicInteger();
    private final AtomicInteger unfinished;
    private final Signal<Boolean> done = new Signal<>();

    /** Null unless the tasks work on the members' own arrays. */
    private final @Nullable LentArrays lent;

    private volatile @Nullable Throwable thrownByTask;

    SharedWork(int count, IntConsumer task, @Nullable LentArrays lent) {
        this.lent = lent;
        this.count = count;
        this.task = task;
        this.unfinished = new AtomicInteger(count);
    }

    boolean hasTasks() {
        return claimed.get() < count;
    }

    /** Runs tasks until none is left to claim. What a task throws goes to the leader. */
    void help() {
        boolean mayRun = lent == null || lent.beginUse();
        try {
            while (hasTasks()) {
                int index = claimed.getAndIncrement();
                if (index < count) {
                    runOrSkip(index, mayRun && thrownByTask == null && (lent == null || !lent.isRecalled()));
                }
            }
        } finally {
            if (lent != null && mayRun) {
                lent.endUse();
            }
        }
    }

    private void runOrSkip(int index, boolean runs) {
        try {
            if (runs) {
                task.accept(index);
            }
        } catch (RuntimeException | Error thrown) {
            thrownByTask = thrown;
        }
        if (unfinished.decrementAndGet() == 0) {
            done.fire(true);
        }
    }

    /** Helps, and then waits for the tasks that others have claimed. */
    void finish(Waiter leader, Wait wait) {
        help();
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
