package io.tempo;

/**
 * A wait can never end. Either every live chare is in a Tempo wait with no timeout and nothing is in flight, or the
 * wait depends on chares that wait for each other.
 */
public class DeadlockException extends TempoException {
    private static final long serialVersionUID = 1;

    /** Makes one whose message says who waits for what. */
    public DeadlockException(String message) {
        super(message);
    }
}
