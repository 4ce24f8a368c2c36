package io.tempo;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.chare.ReadyResult;
import io.tempo.internal.future.StageResult;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A result that may not be ready yet, like a future. Any thread may wait for it. Do not implement this interface: it will
 * gain methods.
 *
 * <p>The Pending of a fork or of a call may be sent and captured, so that one task can wait for another. Each copy gives its
 * own copy of the result, also after the chare that made the Pending has ended. If the node that sent it is lost before the copy
 * has the result, {@code await} throws {@link PeerFailedException}. No checkpoint or shared value can hold a Pending.
 *
 * @param <R> the result
 */
public interface Pending<R extends @Nullable Object> {
    /**
     * Blocks until the result is there. Every call returns the same object.
     *
     * @throws ChareFailedException if the chare that computes it failed
     * @throws PeerFailedException if that chare was stopped before it had a result
     * @throws java.util.concurrent.CancellationException if it was cancelled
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

    /**
     * Cancels a fork, through its Pending or any copy. Once this has returned true, a fork that had not begun never does, a
     * running one has been told to {@linkplain Chare#stop stop}, and {@code await} throws {@code CancellationException}. That is
     * no failure of the job. The forks that it has made go on.
     *
     * <p>It blocks until the fork's node has heard of it, and not until the fork has ended. Any thread may call it, even that of
     * a chare that is being stopped. A call or a collective cannot be cancelled.
     *
     * @return false, and nothing changes, if the Pending is done already or cannot be cancelled
     */
    default boolean cancel() {
        return false;
    }

    /**
     * Returns a Pending that is done when the stage completes. A chare that awaits it can be stopped, which one in
     * {@code CompletableFuture.join} cannot, and meanwhile the job is neither deadlocked nor quiet. {@code await} gives the
     * stage's own value, or throws its exception, a checked one inside a {@code CompletionException}.
     *
     * <p>The Pending cannot be sent, but an entry method may return it. {@link #cancel} ends its waits, and leaves the stage as
     * it is.
     */
    static <R extends @Nullable Object> Pending<R> from(CompletionStage<? extends R> stage) {
        return StageResult.<R>of(requireNonNull(stage, "stage"));
    }

    /** Returns a result that is ready now, for an entry method to return. */
    static <R extends @Nullable Object> Pending<R> of(R value) {
        return new ReadyResult<>(value);
    }
}
