package io.tempo;

import io.tempo.internal.chare.ReadyResult;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A result that may not be ready yet, like a future. It stays on the node that made it, and any thread there may wait
 * for it. Do not implement this interface: it will gain methods.
 *
 * @param <R> the result
 */
public interface Pending<R extends @Nullable Object> {
    /**
     * Blocks until the result is there. Every call returns the same object.
     *
     * @throws ChareFailedException if the chare that computes it failed
     * @throws PeerFailedException if that chare was stopped before it had a result
     */
    R await();

    /**
     * As {@link #await()}, for a limited time. The work goes on after a timeout, and can be awaited again.
     *
     * @throws LimitExceededException if the time runs out
     */
    R await(Duration timeout);

    /** Tells, without blocking, whether {@link #await()} would return or throw at once. */
    boolean isDone();

    /**
     * Returns a future that completes with what {@link #await()} gives or throws. It does not block. The future's
     * callbacks do not run on a chare's thread. Cancelling the future does not stop the work.
     */
    CompletableFuture<R> toFuture();

    /** Returns a result that is ready now, for an entry method to return. */
    static <R extends @Nullable Object> Pending<R> of(R value) {
        return new ReadyResult<>(value);
    }
}
