package io.tempo.pekko;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** Waits of a clean-up, which an interrupt must not cut short. The thread keeps its interrupt flag. */
final class Uninterruptibly {
    private Uninterruptibly() {}

    /** Tells whether {@code event} came, for better or worse, within {@code patience}. */
    static boolean await(CompletionStage<?> event, Duration patience) {
        return event.handle((value, failure) -> true)
                .toCompletableFuture()
                .completeOnTimeout(false, patience.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }
}
