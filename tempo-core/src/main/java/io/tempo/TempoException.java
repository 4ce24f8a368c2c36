package io.tempo;

import org.jspecify.annotations.Nullable;

/** The root of Tempo's exceptions, all of which are unchecked. */
public class TempoException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes one with no cause. */
    public TempoException(String message) {
        super(message);
    }

    /** Makes one with a cause. */
    public TempoException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
