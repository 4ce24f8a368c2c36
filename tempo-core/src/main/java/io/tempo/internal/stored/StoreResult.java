package io.tempo.internal.stored;

import static java.util.Objects.requireNonNull;

import io.tempo.TempoException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a request to the store.
 *
 * @param problem null if the request has succeeded, and otherwise one or more sentences
 */
public record StoreResult<T>(
        @Nullable T value,
        @Nullable String problem,
        @Nullable Throwable cause) {
    static <T> StoreResult<T> of(@Nullable T value) {
        return new StoreResult<>(value, null, null);
    }

    static <T> StoreResult<T> failed(String problem) {
        return new StoreResult<>(null, problem, null);
    }

    static <T> StoreResult<T> failed(Throwable thrown, String consequence) {
        boolean isExplained = thrown instanceof IOException;
        String text = (isExplained ? requireNonNull(thrown.getMessage()) : thrown.toString()).strip();
        return new StoreResult<>(
                null, text + (text.endsWith(".") ? "" : ".") + consequence, isExplained ? thrown.getCause() : thrown);
    }

    public boolean hasFailed() {
        return problem != null;
    }

    /** Returns a new exception each time, since a caller adds its own stack to the one that it gets. */
    public TempoException toException(String whatFailed) {
        return new TempoException(whatFailed + ": " + problem, cause);
    }

    /** Returns the value of a request that always has one, or throws. */
    public T orThrow(String whatFailed) {
        if (hasFailed()) {
            throw toException(whatFailed);
        }
        return requireNonNull(value);
    }
}
