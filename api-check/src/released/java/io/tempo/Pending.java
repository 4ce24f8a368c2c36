package io.tempo;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

public interface Pending<R extends @Nullable Object> {
    R await();

    R await(Duration timeout);

    boolean isDone();

    CompletableFuture<R> toFuture();

    static <R extends @Nullable Object> Pending<R> of(R value) {
        throw null;
    }
}
