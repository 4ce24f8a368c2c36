package io.tempo;

/** Unwinds a stopped chare. It is an {@link Error} so that it passes {@code catch (Exception e)}. */
public class ChareStoppedError extends Error {
    private static final long serialVersionUID = 1;

    /** Makes one with no stack trace, since a million members can be stopped together. */
    public ChareStoppedError(String message) {
        super(message, null, true, false);
    }
}
