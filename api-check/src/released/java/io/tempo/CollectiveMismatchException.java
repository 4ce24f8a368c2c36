package io.tempo;

public class CollectiveMismatchException extends TempoException {
    public CollectiveMismatchException(String message) {
        super(message);
    }
}
