package io.tempo;

/**
 * A chare threw. The cause is what was first thrown, never a {@link PeerFailedException} that followed from it. From
 * another node it has its original class where that can be rebuilt, and is otherwise a stand-in with the class name,
 * the message and the stack trace.
 */
public class ChareFailedException extends TempoException {
    private static final long serialVersionUID = 1;

    private final TempoProxy proxy;

    /** Makes one for the chare {@code proxy}, which threw {@code cause}. */
    public ChareFailedException(String message, TempoProxy proxy, Throwable cause) {
        super(message, cause);
        this.proxy = proxy;
    }

    /** Returns the chare that threw: in a collection, the member. */
    public TempoProxy proxy() {
        return proxy;
    }
}
