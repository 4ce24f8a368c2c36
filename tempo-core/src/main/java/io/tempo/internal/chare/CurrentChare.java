package io.tempo.internal.chare;

import io.tempo.ChareStoppedError;
import io.tempo.internal.base.NodeContext;
import org.jspecify.annotations.Nullable;

/** Tells which chare's body the calling thread is running. */
public final class CurrentChare {
    private static final ThreadLocal<@Nullable LocalChare> CURRENT = new ThreadLocal<>();

    private CurrentChare() {}

    /** A chare has a thread of its own, so this never needs to be undone. */
    static void set(LocalChare chare) {
        CURRENT.set(chare);
    }

    /** Tells whether the caller runs the body of a chare, in any job. The main chare and inboxes have no body. */
    public static boolean exists() {
        return CURRENT.get() != null;
    }

    /** Returns null unless the caller runs the body of a chare on that node. */
    @SuppressWarnings("ReferenceEquality") // Two jobs in one JVM can have equal settings and numbers.
    public static @Nullable LocalChare on(NodeContext node) {
        LocalChare chare = CURRENT.get();
        return chare != null && chare.node == node ? chare : null;
    }

    /**
     * Returns the exception for a call on a closed job. In a chare's body it throws a {@link ChareStoppedError}
     * instead, since a body is unwound by an error and a host thread expects an exception.
     */
    public static RuntimeException jobClosed(Object subject) {
        String message = "The job of " + subject + " is closed.";
        if (exists()) {
            throw new ChareStoppedError(message);
        }
        return new IllegalStateException(message);
    }
}
