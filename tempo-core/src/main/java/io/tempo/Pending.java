package io.tempo;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A result that is on its way. It stays on the node that made it, where any thread may wait for it. Do not implement
 * this interface: it will gain methods.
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
}
