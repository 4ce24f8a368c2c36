package io.tempo.pekko.internal.sync;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class UninterruptiblyTest {
    private static final Duration LONG = Duration.ofDays(1);

    @Test
    void anEventCountsWhetherItSucceededOrFailed() {
        assertThat(Uninterruptibly.await(CompletableFuture.completedFuture(1), LONG))
                .isTrue();
        assertThat(Uninterruptibly.await(CompletableFuture.failedFuture(new IOException()), LONG))
                .isTrue();
    }

    @Test
    void aTimeoutLeavesTheEventOpen() {
        CompletableFuture<Integer> event = new CompletableFuture<>();

        assertThat(Uninterruptibly.await(event, Duration.ofMillis(1))).isFalse();
        assertThat(event).isNotDone();
    }

    @Test
    void anInterruptedThreadStillWaitsAndKeepsItsFlag() {
        CompletableFuture<Integer> event =
                new CompletableFuture<Integer>().completeOnTimeout(1, 20, TimeUnit.MILLISECONDS);
        Thread.currentThread().interrupt();

        boolean hasCompleted = Uninterruptibly.await(event, LONG);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(hasCompleted).isTrue();
    }
}
