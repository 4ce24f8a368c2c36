package io.tempo.internal.testing;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs tasks on platform threads that start together. */
public final class Concurrently {
    private Concurrently() {}

    /** Runs tasks 0 to {@code count - 1}, waits for all, and throws if one has thrown. */
    public static void run(int count, IntConsumer task) {
        Phaser start = new Phaser(count);
        try (ExecutorService threads = Executors.newFixedThreadPool(count)) {
            CompletableFuture.allOf(IntStream.range(0, count)
                            .mapToObj(index -> CompletableFuture.runAsync(
                                    () -> {
                                        start.arriveAndAwaitAdvance();
                                        task.accept(index);
                                    },
                                    threads))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        }
    }
}
