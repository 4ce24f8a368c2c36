package io.tempo;

/** Every live chare is in a Tempo wait with no timeout, and nothing is in flight. */
public class DeadlockException extends TempoException {
    private static final long serialVersionUID = 1;

    /** Makes one whose message says who waits for what. */
    public DeadlockException(String message) {
        super(message);
    }
}
