package io.tempo;

public class LimitExceededException extends TempoException {
    public LimitExceededException(String message) {
        super(message);
    }
}
