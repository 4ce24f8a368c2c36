package io.tempo;

public class CheckpointException extends TempoException {
    public CheckpointException(String message) {
        super(message);
    }
}
