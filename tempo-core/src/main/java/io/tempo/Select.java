package io.tempo;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A receive with several cases. The oldest message that matches any case goes to the first case that it fits. Handlers
 * run on the chare's own thread, and may make any Tempo call. A select belongs to the chare that made it, and can be
 * run many times. Do not implement this interface: it will gain methods.
 */
public interface Select {
    /** Adds a case, and returns this select. */
    <T extends @Nullable Object> Select on(Match<T> match, Handler<T> handler);

    /**
     * Adds a timeout, and returns this select. {@code action} runs if no matching message comes within {@code silence}.
     *
     * @throws IllegalStateException if it has such a case already
     */
    Select after(Duration silence, Action action);

    /**
     * Blocks until a message matches or the timeout passes, and runs that case. It rethrows what the handler throws.
     *
     * @throws PeerFailedException if there is no {@link #after} and only ended chares could send a match
     */
    void once() throws Exception;

    /**
     * Repeats {@link #once} until {@code done} returns true. It checks {@code done} before each receive. If a handler
     * leaves the interrupt flag set and the loop goes on, the flag is cleared, except in the main chare or an
     * {@link Inbox}.
     */
    void until(BooleanSupplier done) throws Exception;

    /**
     * What to do with a message.
     *
     * @param <T> its value
     */
    @FunctionalInterface
    interface Handler<T extends @Nullable Object> {
        /** Handles one message. */
        void handle(Message<T> message) throws Exception;
    }

    /** What to do after a timeout. */
    @FunctionalInterface
    interface Action {
        /** Handles one timeout. */
        void run() throws Exception;
    }
}
