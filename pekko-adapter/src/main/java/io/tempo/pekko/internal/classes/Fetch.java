package io.tempo.pekko.internal.classes;

import java.io.Serializable;

/**
 * A worker's request for one page of a {@link Bundle}. Node 0 keeps no state for it, so it can be repeated.
 *
 * @param id tells the worker's requests apart
 * @param name the name of a resource, such as {@code com/example/Main.class}
 * @param offset where in the encoded bundle the page begins
 */
public record Fetch(long id, Kind kind, String name, int offset) implements Serializable {
    public enum Kind {
        /** The class, and then others of its package, which the worker is likely to need next. */
        CLASS,

        /** The class, but only if node 0 does not have it from a file. */
        CLASS_IN_MEMORY,

        /** The resource that {@link ClassLoader#getResource} finds. */
        RESOURCE,

        /** Those that {@link ClassLoader#getResources} finds. */
        ALL_RESOURCES
    }

    /** Node 0's answer. */
    @SuppressWarnings("ArrayRecordComponent") // Nobody compares pages or changes one.
    public record Page(long id, boolean isLast, byte[] bytes) implements Serializable {}
}
