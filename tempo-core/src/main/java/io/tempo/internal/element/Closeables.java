package io.tempo.internal.element;

import org.jspecify.annotations.Nullable;

/** Closes the objects of elements that are {@link AutoCloseable}. */
final class Closeables {
    private Closeables() {}

    /** Returns what must be closed when a lane lets go of an object, or null. */
    static @Nullable AutoCloseable of(@Nullable Object held) {
        return (held instanceof CachedObject cached ? cached.object() : held) instanceof AutoCloseable closeable
                ? closeable
                : null;
    }

    /** Runs the program's code. An exception is only logged, since the element is gone and nobody waits for this. */
    static void close(AutoCloseable object, ElementServices services) {
        try {
            object.close();
        } catch (Exception | Error thrown) {
            services.node().log().logWarning("An element of " + services.array() + " has failed to close.", thrown);
        }
    }
}
