package io.tempo;

/** A size, a depth or a time went past its limit. */
public class LimitExceededException extends TempoException {
    private static final long serialVersionUID = 1;

    /** Makes one whose message names the limit. */
    public LimitExceededException(String message) {
        super(message);
    }
}
