package io.tempo.internal.chare;

import io.tempo.ChareStoppedError;
import io.tempo.internal.base.NodeContext;
import org.jspecify.annotations.Nullable;

/** Tells which chare's body the calling thread is running. */
public final class CurrentChare {
    /** A {@link LocalChare} or a {@link Source}. */
    private static final ThreadLocal<@Nullable Object> CURRENT = new ThreadLocal<>();

    /** A thread that runs the program's code for one chare after another, and makes each only if it is needed. */
    public interface Source {
        NodeContext node();

        LocalChare chare();

        /** Returns null unless the running code has been given a chare. */
        @Nullable
        LocalChare existingChare();
    }

    private CurrentChare() {}

    /** A chare has a thread of its own, so this never needs to be undone. */
    static void set(LocalChare chare) {
        CURRENT.set(chare);
    }

    public static void set(Source source) {
        CURRENT.set(source);
    }

    public static @Nullable Source source() {
        return CURRENT.get() instanceof Source source ? source : null;
    }

    /** Returns the node of the chare whose body the caller runs, or null. */
    public static @Nullable NodeContext node() {
        Object current = CURRENT.get();
        return current instanceof LocalChare chare
                ? chare.node
                : current instanceof Source source ? source.node() : null;
    }

    /** Tells whether the caller runs the body of a chare, in any job. The main chare and inboxes have no body. */
    public static boolean exists() {
        return CURRENT.get() != null;
    }

    /** Returns null unless the caller runs the body of a chare on that node. */
    @SuppressWarnings("ReferenceEquality") // Two jobs in one JVM can have equal settings and numbers.
    public static @Nullable LocalChare on(NodeContext node) {
        Object current = CURRENT.get();
        if (current instanceof LocalChare chare) {
            return chare.node == node ? chare : null;
        }
        return current instanceof Source source && source.node() == node ? source.chare() : null;
    }

    /** As {@link #on}, but it has no {@link Source} make a chare. */
    @SuppressWarnings("ReferenceEquality") // Two jobs in one JVM can have equal settings and numbers.
    static @Nullable LocalChare existingOn(NodeContext node) {
        Object current = CURRENT.get();
        LocalChare chare = current instanceof Source source ? source.existingChare() : (LocalChare) current;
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
