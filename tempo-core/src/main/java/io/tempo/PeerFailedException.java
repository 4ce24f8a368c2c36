package io.tempo;

import io.tempo.internal.chare.CurrentChare;
import org.jspecify.annotations.Nullable;

/**
 * What a call waits for can never come, because a chare has failed or ended, or its node is lost. If the chare failed,
 * the cause is what it threw. On a chare's thread this exception may have no stack trace, since a million members can
 * get one at the same time.
 */
public class PeerFailedException extends TempoException {
    private static final long serialVersionUID = 1;

    private final TempoProxy proxy;

    /** Makes one for the chare {@code proxy}, which threw {@code cause} or, if that is null, just ended. */
    public PeerFailedException(String message, TempoProxy proxy, @Nullable Throwable cause) {
        super(message, cause);
        this.proxy = proxy;
    }

    /** Returns the chare that failed or ended. */
    public TempoProxy proxy() {
        return proxy;
    }

    /** Takes a stack trace, except on a chare's own thread. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return CurrentChare.exists() ? this : super.fillInStackTrace();
    }
}
