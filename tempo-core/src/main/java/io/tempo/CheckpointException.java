package io.tempo;

/** A checkpoint cannot be saved, or cannot be resumed from. What was saved before is left as it was. */
public class CheckpointException extends TempoException {
    /** Makes one whose message names the folder and the reason. */
    public CheckpointException(String message) {
        super(message);
    }
}
