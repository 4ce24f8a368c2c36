package io.tempo;

public class ChareFailedException extends TempoException {
    public ChareFailedException(String message, TempoProxy proxy, Throwable cause) {
        super(message);
    }

    public TempoProxy proxy() {
        throw null;
    }
}
