package io.tempo.pekko;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** Waits of a clean-up, which an interrupt must not cut short. The thread keeps its interrupt flag. */
final class Uninterruptibly {
    private Uninterruptibly() {}

    /** Tells whether {@code event} came, for better or worse, within {@code timeout}. */
    static boolean await(CompletionStage<?> event, Duration timeout) {
        return event.handle((value, failure) -> true)
                .toCompletableFuture()
                .completeOnTimeout(false, timeout.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }
}
