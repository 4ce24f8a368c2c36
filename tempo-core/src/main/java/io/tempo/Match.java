package io.tempo;

import io.tempo.internal.mailbox.Patterns;
import org.jspecify.annotations.Nullable;

/**
 * Which messages a receive wants. A {@link Tag} is the simplest match. Matches are immutable. Do not implement this
 * interface: it will gain methods.
 *
 * @param <T> the values of the messages that match
 */
public interface Match<T extends @Nullable Object> {
    /** Matches every message. */
    static Match<?> any() {
        return Patterns.any();
    }

    /** Matches what any of {@code matches} does. There must be at least one. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    static <T extends @Nullable Object> Match<T> anyOf(Match<? extends T>... matches) {
        return Patterns.anyOf(matches);
    }

    /**
     * Narrows this match to the messages of one sender.
     *
     * @throws IllegalArgumentException if it is already narrowed to other senders, so that nothing could match
     */
    Match<T> from(ChareProxy source);
}
