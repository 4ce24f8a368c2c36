package io.tempo;

import io.tempo.internal.chare.CurrentChare;

/** Unwinds a stopped chare. It is an {@link Error} so that it passes {@code catch (Exception e)}. */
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
