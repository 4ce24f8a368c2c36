package io.tempo;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A receive with several cases. The oldest message that matches any case goes to the first case that it fits. Handlers
 * run on the chare's own thread, and may make any Tempo call. A select belongs to the chare that made it, and can be run
 * many times. Do not implement this interface: it will gain methods.
 */
public interface Select {
    /** Adds a case, and returns this select. */
    <T extends @Nullable Object> Select on(Match<T> match, Handler<T> handler);

    /**
     * Adds the case that no matching message comes for the length of {@code silence}, and returns this select.
     *
     * @throws IllegalStateException if it has such a case already
     */
    Select after(Duration silence, Action action);

    /**
     * Blocks until one case applies, runs it, and passes on what it throws.
     *
     * @throws PeerFailedException if there is no {@link #after} and only ended chares could send a match
     */
    void once() throws Exception;

    /**
     * Repeats {@link #once} until {@code done}, which it asks before each receive. If a handler leaves the thread
     * interrupted and the loop is not done, the flag is cleared, except on a host thread.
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

    /** What to do after a silence. */
    @FunctionalInterface
    interface Action {
        /** Handles one silence. */
        void run() throws Exception;
    }
}
