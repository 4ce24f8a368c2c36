package io.tempo;

import org.jspecify.annotations.Nullable;

public class TempoException extends RuntimeException {
    public TempoException(String message) {}

    public TempoException(String message, @Nullable Throwable cause) {}
}
