package io.tempo.pekko.internal.sync;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** Waiting for use in clean-up code, which an interrupt must not cut short. The thread keeps its interrupt flag. */
public final class Uninterruptibly {
    private Uninterruptibly() {}

    /** Tells whether {@code event} completed within {@code timeout}, normally or exceptionally. */
    public static boolean await(CompletionStage<?> event, Duration timeout) {
        return event.handle((value, failure) -> true)
                .toCompletableFuture()
                .completeOnTimeout(false, timeout.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }
}
