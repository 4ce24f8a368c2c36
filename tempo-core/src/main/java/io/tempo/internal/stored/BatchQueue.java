package io.tempo.internal.stored;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.job.JobState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/**
 * Hands requests to a background strand, one batch at a time. A batch is what has gathered during the one before it, so a
 * lone request never waits. The strand lives only while there are requests, and the job is not quiet meanwhile.
 */
final class BatchQueue<T> {
    /** Keeps the parameters of a batch well within the limits of any database. */
    private static final int MOST_IN_A_BATCH = 512;

    private static final long MOST_BYTES_IN_A_BATCH = 4 << 20;

    private final NodeContext node;
    private final JobState job;
    private final String name;
    private final ToIntFunction<T> bytesOf;
    private final Consumer<List<T>> handler;

    // Guarded by this.
    private final Queue<T> waiting = new ArrayDeque<>();
    private boolean isRunning;

    /** The handler must answer each request of its batch, and must not throw. */
    BatchQueue(NodeContext node, JobState job, String name, ToIntFunction<T> bytesOf, Consumer<List<T>> handler) {
        this.node = node;
        this.job = job;
        this.name = name + "@node" + node.index();
        this.bytesOf = bytesOf;
        this.handler = handler;
    }

    void add(T request) {
        synchronized (this) {
            waiting.add(request);
            if (isRunning) {
                return;
            }
            isRunning = true;
            job.countBackgroundWork(true);
        }
        node.scheduler().newBackgroundStrand(name, this::run).start();
    }

    private void run() {
        Thread.currentThread().setContextClassLoader(node.classLoader());
        for (List<T> batch = take(); !batch.isEmpty(); batch = take()) {
            handler.accept(batch);
        }
    }

    /** A large request goes alone, so that it fails no other if the database has no room for it. */
    private synchronized List<T> take() {
        List<T> batch = new ArrayList<>();
        long bytes = 0;
        while (!waiting.isEmpty() && batch.size() < MOST_IN_A_BATCH) {
            bytes += bytesOf.applyAsInt(waiting.element());
            if (bytes > MOST_BYTES_IN_A_BATCH && !batch.isEmpty()) {
                break;
            }
            batch.add(waiting.remove());
        }
        if (batch.isEmpty()) {
            isRunning = false;
            job.countBackgroundWork(false);
        }
        return batch;
    }
}
