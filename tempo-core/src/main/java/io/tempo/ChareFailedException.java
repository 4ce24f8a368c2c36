package io.tempo;

/**
 * A chare failed because its code threw. The cause is the first thing thrown, and never a {@link PeerFailedException}
 * that resulted from it. A cause from another node has its original class if that can be rebuilt. Otherwise it is a
 * stand-in with the original's class name, message and stack trace.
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
