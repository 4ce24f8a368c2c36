package io.tempo;

/** Two members made different calls where they should have made the same collective one. */
public class CollectiveMismatchException extends TempoException {
    private static final long serialVersionUID = 1;

    /** Makes one whose message names both calls and both members. */
    public CollectiveMismatchException(String message) {
        super(message);
    }
}
