package io.tempo;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.mailbox.Patterns;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The label of a message: a name and an optional key. Tags are immutable, and equal when name and key are. Only the
 * compiler checks {@code T}, so use each name with a single type.
 *
 * @param <T> the values sent under this tag
 */
public final class Tag<T extends @Nullable Object> implements Match<T> {
    private final String name;
    private final boolean keyed;
    private final long key;

    private Tag(String name, boolean keyed, long key) {
        this.name = name;
        this.keyed = keyed;
        this.key = key;
    }

    /** Returns a tag with no key, which matches only messages with none. */
    public static <T extends @Nullable Object> Tag<T> of(String name) {
        return new Tag<>(requireNonNull(name, "name"), false, 0);
    }

    /**
     * Returns a tag with this name and a key, such as a step or a request id.
     *
     * @throws IllegalStateException if this tag has a key already
     */
    public Tag<T> at(long key) {
        if (keyed) {
            throw new IllegalStateException("The tag " + this + " has a key already, and cannot take " + key + " too.");
        }
        return new Tag<>(name, true, key);
    }

    /** Matches every message of this name, whatever its key, and those with none. */
    public Match<T> anyKey() {
        return Patterns.anyKey(name);
    }

    /**
     * Matches what {@link #anyKey} does, but makes the mailbox a priority queue: a receive takes the message with the least
     * key that has arrived, and of equal keys the oldest. Messages with no key come last. The time grows with the logarithm
     * of the number of unread messages.
     *
     * <p>In a {@link Select} or in {@link Match#anyOf}, all such matches together offer their one least message. The receive
     * takes that one, unless another alternative has an older message.
     */
    public Match<T> lowestKey() {
        return Patterns.lowestKey(name);
    }

    @Override
    public Match<T> from(ChareProxy source) {
        return Patterns.<T>of(this).from(source);
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Returns the key, if there is one. */
    public OptionalLong key() {
        return keyed ? OptionalLong.of(key) : OptionalLong.empty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Tag<?> tag && key == tag.key && keyed == tag.keyed && name.equals(tag.name));
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + Long.hashCode(key);
    }

    @Override
    public String toString() {
        return '"' + name + '"' + (keyed ? " (key " + key + ")" : "");
    }
}
