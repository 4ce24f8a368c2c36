package io.tempo.internal.address;

import io.tempo.internal.codec.Immutable;
import java.io.Serializable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Names one creation, a lone chare or a whole collection, by who made it. The kind and the name serve messages only.
 *
 * @param counter counts the creator's creations, from 0. Stepped arrays count down from -1, so that each has the same
 *     number in every run of a program.
 */
public record Id(int job, int creator, long counter, Kind kind, String name) implements Immutable, Serializable {
    /** What was created. */
    public enum Kind {
        MAIN,
        INBOX,
        CHARE,
        ARRAY,
        GROUP,
        /** Stands for a node itself, where a failure needs a proxy to blame. */
        NODE;

        public boolean isCollection() {
            return this == ARRAY || this == GROUP;
        }

        /** Tells whether a thread of the host program drives such a chare. */
        public boolean isHosted() {
            return this == MAIN || this == INBOX;
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Id id && counter == id.counter && creator == id.creator && job == id.job);
    }

    /** Leaves the job out, so that a map of proxies has the same order in every run. */
    @Override
    public int hashCode() {
        return Long.hashCode(counter) + 1_000_003 * creator;
    }

    @Override
    public String toString() {
        if (!name.isEmpty()) {
            return name;
        }
        return switch (kind) {
            case MAIN -> "main";
            case NODE -> "node " + creator;
            default ->
                isStepped()
                        ? "steps#" + -counter
                        : kind.name().toLowerCase(Locale.ROOT) + "#" + (creator == 0 ? "" : creator + ".") + counter;
        };
    }

    /** Tells whether this is an array made from {@link io.tempo.Steps}, whose members can move. */
    public boolean isStepped() {
        return counter < 0 && kind == Kind.ARRAY;
    }
}
