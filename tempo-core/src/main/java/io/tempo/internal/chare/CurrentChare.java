package io.tempo.internal.chare;

import io.tempo.ChareStoppedError;
import io.tempo.internal.base.NodeContext;
import org.jspecify.annotations.Nullable;

/** The chare whose body the calling thread runs. */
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

    /** Returns what a call throws after its job has closed. A body unwinds by an Error, and a host thread expects an Exception. */
    public static RuntimeException jobClosed(Object subject) {
        String message = "The job of " + subject + " is closed.";
        if (exists()) {
            throw new ChareStoppedError(message);
        }
        return new IllegalStateException(message);
    }
}
