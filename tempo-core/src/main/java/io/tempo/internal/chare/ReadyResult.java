package io.tempo.internal.chare;

import io.tempo.Pending;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A {@link Pending} that was done from the start. */
public record ReadyResult<R extends @Nullable Object>(R value) implements Pending<R> {
    @Override
    public R await() {
        return value;
    }

    @Override
    public R await(Duration timeout) {
        return value;
    }

    @Override
    public boolean isDone() {
        return true;
    }

    @Override
    public CompletableFuture<R> toFuture() {
        return CompletableFuture.completedFuture(value);
    }
}
