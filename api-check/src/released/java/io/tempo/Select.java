package io.tempo;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

public interface Select {
    <T extends @Nullable Object> Select on(Match<T> match, Handler<T> handler);

    Select after(Duration silence, Action action);

    void once() throws Exception;

    void until(BooleanSupplier done) throws Exception;

    @FunctionalInterface
    interface Handler<T extends @Nullable Object> {
        void handle(Message<T> message) throws Exception;
    }

    @FunctionalInterface
    interface Action {
        void run() throws Exception;
    }
}
