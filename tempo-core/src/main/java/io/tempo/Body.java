package io.tempo;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.context.Supervisor;
import java.io.Serializable;
import java.time.Duration;

/**
 * The code of a chare. The chare ends when it returns, and fails when it throws.
 *
 * <p>What a body captures is shared by the chares of one JVM, so treat it as read-only. It is copied, and so checked,
 * only when the body goes to another node.
 *
 * @param <C> how the body sees its chare
 */
@FunctionalInterface
public interface Body<C extends Chare> extends Serializable {
    /** Runs on the chare's own virtual thread. */
    void run(C self) throws Exception;

    /**
     * Returns a body that runs {@code body} again, in the same chare, each time it throws an exception. The chare keeps
     * its address and its mailbox. The timers and watches of the failed run end, and the names that it gave itself are free.
     * Each restart is logged. The pause before it starts at {@code backOff} and doubles, up
     * to 64 times that. The exception after the last restart fails the chare, as an {@link Error} always does.
     */
    static <C extends Chare> Body<C> supervised(Body<C> body, int restarts, Duration backOff) {
        return new Supervisor<>(body, restarts, backOff, null);
    }

    /** As {@link #supervised(Body, int, Duration)}, but a restart no longer counts once it is older than {@code within}. */
    static <C extends Chare> Body<C> supervised(Body<C> body, int restarts, Duration backOff, Duration within) {
        return new Supervisor<>(body, restarts, backOff, requireNonNull(within, "within"));
    }
}
