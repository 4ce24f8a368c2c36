package io.tempo.spi;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

public interface Strand {
    void start();

    boolean isCurrent();

    default void linger() {}

    boolean spinUntil(BooleanSupplier ready);

    default boolean spinUntil(BooleanSupplier ready, Runnable chore) {
        throw null;
    }

    void park(Wait reason, long deadlineNanos);

    void idle();

    void wake();

    void interrupt();

    @Nullable
    Wait waiting();

    int parksIfStuck();

    StackTraceElement[] stack();
}
