package io.tempo;

import java.io.Serializable;
import java.time.Duration;

@FunctionalInterface
public interface Body<C extends Chare> extends Serializable {
    void run(C self) throws Exception;

    static <C extends Chare> Body<C> supervised(Body<C> body, int restarts, Duration backOff) {
        throw null;
    }

    static <C extends Chare> Body<C> supervised(Body<C> body, int restarts, Duration backOff, Duration within) {
        throw null;
    }
}
