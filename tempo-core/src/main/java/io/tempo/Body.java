package io.tempo;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.context.Supervisor;
import java.io.Serializable;
import java.time.Duration;

/**
 * The code of a chare. The chare ends when {@link #run} returns, and fails when it throws.
 *
 * <p>The objects that a body captures are shared by all chares that run it in one JVM, so treat them as read-only. They
 * are copied only when the body goes to another node, so only then does Tempo notice one that cannot be copied.
 *
 * @param <C> how the body sees its chare
 */
@FunctionalInterface
public interface Body<C extends Chare> extends Serializable {
    /** Runs on the chare's own virtual thread. */
    void run(C self) throws Exception;

    /**
     * Returns a body that restarts {@code body} each time it throws an exception, up to {@code restarts} times. The
     * next exception fails the chare. An {@link Error} always fails it at once.
     *
     * <p>The chare keeps its address and its mailbox. The timers and watches of the failed run are cancelled, and the
     * names that it registered for itself become free. Each restart is logged. The pause before a restart starts at
     * {@code backOff} and doubles each time, up to 64 times {@code backOff}.
     */
    static <C extends Chare> Body<C> supervised(Body<C> body, int restarts, Duration backOff) {
        return new Supervisor<>(body, restarts, backOff, null);
    }

    /**
     * As {@link #supervised(Body, int, Duration)}, but a restart no longer counts once it is older than {@code within}.
     */
    static <C extends Chare> Body<C> supervised(Body<C> body, int restarts, Duration backOff, Duration within) {
        return new Supervisor<>(body, restarts, backOff, requireNonNull(within, "within"));
    }
}
