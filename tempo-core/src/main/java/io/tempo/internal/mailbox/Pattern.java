package io.tempo.internal.mailbox;

import io.tempo.ChareProxy;
import io.tempo.Tag;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One alternative of a match. A null part is a wildcard.
 *
 * @param tag the name and the key to match
 * @param name the name to match under any key, given only without {@code tag}
 */
record Pattern(
        @Nullable Tag<?> tag,
        @Nullable String name,
        @Nullable ChareProxy source) {
    /** The number of values that {@link #shape} takes. */
    static final int SHAPES = 6;

    boolean matches(Envelope envelope) {
        return (tag == null || tag.equals(envelope.tag))
                && (name == null || name.equals(envelope.tag.name()))
                && (source == null || source.equals(envelope.source));
    }

    /** Returns the tag name that a message must have, whatever its key, or null if any name matches. */
    @Nullable
    String anyName() {
        return tag != null ? tag.name() : name;
    }

    /** Returns a number below {@link #SHAPES} that says which parts are wildcards. */
    int shape() {
        return (tag != null ? 4 : name != null ? 2 : 0) + (source != null ? 1 : 0);
    }

    /** Returns the one pattern of this shape that matches {@code envelope}. */
    Pattern matching(Envelope envelope) {
        return new Pattern(
                tag == null ? null : envelope.tag,
                name == null ? null : envelope.tag.name(),
                source == null ? null : envelope.source);
    }

    /** Tags with consecutive keys get consecutive hashes, which {@link BacklogIndex} relies on for speed. */
    @Override
    public int hashCode() {
        return (tag != null ? tag.hashCode() : Objects.hashCode(name)) + 0x9E3779B9 * Objects.hashCode(source);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Pattern pattern
                && Objects.equals(tag, pattern.tag)
                && Objects.equals(name, pattern.name)
                && Objects.equals(source, pattern.source);
    }

    @Override
    public String toString() {
        return describe("any key");
    }

    /** {@code keys} says which key it takes, if it has only a name. */
    String describe(String keys) {
        String what = tag != null ? tag.toString() : name != null ? '"' + name + "\" (" + keys + ")" : "any message";
        return source == null ? what : what + " from " + source;
    }
}
