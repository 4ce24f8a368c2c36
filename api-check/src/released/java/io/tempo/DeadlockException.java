package io.tempo;

public class DeadlockException extends TempoException {
    public DeadlockException(String message) {
        super(message);
    }
}
