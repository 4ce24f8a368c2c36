package io.tempo;

import io.tempo.internal.chare.CurrentChare;

/**
 * Thrown by the Tempo calls of a chare that has been stopped, so that its body ends. It is an {@link Error} so that
 * {@code catch (Exception e)} does not swallow it.
 */
public class ChareStoppedError extends Error {
    private static final long serialVersionUID = 1;

    /** Makes one. On a chare's thread it has no stack trace, since a million members can be stopped together. */
    public ChareStoppedError(String message) {
        super(message, null);
    }

    /** Takes a stack trace, except on a chare's own thread. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return CurrentChare.exists() ? this : super.fillInStackTrace();
    }
}
