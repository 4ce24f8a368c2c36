package io.tempo.spi;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

public interface Scheduler extends AutoCloseable {
    long NO_DEADLINE = Long.MAX_VALUE;

    static Scheduler onVirtualThreads(Instant jobStart) {
        throw null;
    }

    long nowNanos();

    default long busyNanos() {
        throw null;
    }

    default int parallelism() {
        throw null;
    }

    Strand newStrand(String name, Runnable task);

    default Strand newBackgroundStrand(String name, Runnable task) {
        throw null;
    }

    Strand borrowedStrand();

    int runnable();

    @Nullable
    Runnable currentTask();

    Runnable after(long delayNanos, Runnable task);

    default void whenIdle(long delayNanos, Runnable task) {}

    default boolean isSimulated() {
        throw null;
    }

    default void beginCall() {}

    default void declareWork(long nanos) {}

    default void onClosing() {}

    void close();
}
