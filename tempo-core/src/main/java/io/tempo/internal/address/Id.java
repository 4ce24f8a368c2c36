package io.tempo.internal.address;

import io.tempo.internal.codec.value.Immutable;
import java.io.Serializable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a single chare or a whole collection, by its job, the node that created it, and a counter. The kind and
 * the name are not part of the identity, and appear in errors and reports.
 *
 * @param counter counts what that node has created, from 0. Stepped arrays count down from -1, so that each has the
 *     same number in every run of a program.
 */
public record Id(int job, int creator, long counter, Kind kind, String name) implements Immutable, Serializable {
    /*
     * A checkpoint can hold ids of the job that wrote it. Such an id gets the number of the job that reads it, and a
     * negative creator, which no live chare has. The original values are packed into it, so that different ids stay
     * different. The creator holds the upper 31 bits of the earlier job's number. The counter holds, from the top: a
     * zero bit, the lowest bit of that job's number, the original creator, and the original counter.
     */
    /** In the name of an element, what follows the last of these is its encoded key. */
    static final char KEY_SEPARATOR = '\0';

    private static final int COUNTER_BITS = 44;
    private static final int CREATOR_BITS = 18;

    /** What was created. */
    public enum Kind {
        MAIN,
        INBOX,
        CHARE,
        ARRAY,
        GROUP,
        /** Stands for a node itself, where a failure needs a proxy to blame. */
        NODE,

        KEYED,

        /** An element has the numbers of its keyed array, and only its name tells it from the others. */
        ELEMENT;

        public boolean isKeyed() {
            return this == KEYED || this == ELEMENT;
        }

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
                || (other instanceof Id id
                        && counter == id.counter
                        && creator == id.creator
                        && job == id.job
                        && isSameElement(id));
    }

    private boolean isSameElement(Id other) {
        return (kind != Kind.ELEMENT && other.kind != Kind.ELEMENT) || name.equals(other.name);
    }

    /** Leaves the job out, so that a map of proxies has the same order in every run. */
    @Override
    public int hashCode() {
        return isOfEarlierJob()
                ? asFirstMade().hashCode()
                : Long.hashCode(counter) + 1_000_003 * creator + elementName().hashCode();
    }

    @Override
    public String toString() {
        if (isOfEarlierJob()) {
            return asFirstMade() + " of an earlier job";
        }
        if (!name.isEmpty()) {
            return kind == Kind.ELEMENT ? name.substring(0, name.lastIndexOf(KEY_SEPARATOR)) : name;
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

    /** Returns the id that a later job uses for this one, whose own job has ended. It names no live chare there. */
    public Id inLaterJob(int laterJob) {
        long jobAndCreator = (long) (job & 1) << CREATOR_BITS | creator;
        long packed = jobAndCreator << COUNTER_BITS | (counter & ((1L << COUNTER_BITS) - 1));
        return new Id(laterJob, Integer.MIN_VALUE | job >>> 1, packed, kind, name);
    }

    /** Returns what tells an element from the others of its keyed array. For any other id it is empty. */
    public String elementName() {
        return kind == Kind.ELEMENT ? name : "";
    }

    /** Returns an id that equals that of this keyed array, or of this element's. */
    public Id keyedArray() {
        return kind == Kind.ELEMENT ? new Id(job, creator, counter, Kind.KEYED, "") : this;
    }

    /** Tells whether this came from {@link #inLaterJob}. */
    public boolean isOfEarlierJob() {
        return creator < 0;
    }

    private Id asFirstMade() {
        int unusedBits = Long.SIZE - COUNTER_BITS;
        int firstCreator = (int) (counter >> COUNTER_BITS) & ((1 << CREATOR_BITS) - 1);
        return new Id(job, firstCreator, counter << unusedBits >> unusedBits, kind, name);
    }

    /** Tells whether this is an array made from {@link io.tempo.Steps}, whose members can move. */
    public boolean isStepped() {
        return counter < 0 && kind == Kind.ARRAY;
    }
}
