package io.tempo.internal.scheduler;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The wait of a thread that belongs to no job, and so has no scheduler. */
public final class PlainWait {
    private PlainWait() {}

    /** Returns the value of a future that never fails, or null if the time runs out. */
    public static <T> @Nullable T until(CompletableFuture<T> future, long timeoutNanos) throws InterruptedException {
        try {
            return future.get(timeoutNanos, TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            return null;
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }
}
