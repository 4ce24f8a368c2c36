package io.tempo.internal.chare;

import io.tempo.spi.Wait;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** Tasks that the leader of a meeting offers to the members that wait for it. */
final class SharedWork {
    private final int count;
    private final IntConsumer task;
    private final AtomicInteger claimed = new AtomicInteger();
    private final AtomicInteger unfinished;
    private final Signal<Boolean> done = new Signal<>();

    SharedWork(int count, IntConsumer task) {
        this.count = count;
        this.task = task;
        this.unfinished = new AtomicInteger(count);
    }

    boolean hasTasks() {
        return claimed.get() < count;
    }

    /** Runs tasks until none is left to claim. If one throws, the caller leaves the meeting, which breaks it. */
    void help() {
        while (hasTasks()) {
            int index = claimed.getAndIncrement();
            if (index < count) {
                try {
                    task.accept(index);
                } finally {
                    if (unfinished.decrementAndGet() == 0) {
                        done.fire(true);
                    }
                }
            }
        }
    }

    /** Helps, and then waits for the tasks that others have claimed. */
    void finish(Waiter leader, Wait wait) {
        help();
        if (unfinished.get() > 0 && !leader.strand().spinUntil(done::hasFired)) {
            leader.await(done, wait);
        }
    }
}
