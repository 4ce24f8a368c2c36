package io.tempo.internal.checkpoint;

import io.tempo.ChareProxy;
import io.tempo.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that must be saved of a member between two steps.
 *
 * @param splits how many splits it has taken part in, which numbers their addresses
 * @param unread its unread messages, oldest first
 */
public record SavedMember(@Nullable Object state, int splits, List<SavedMessage> unread) {
    /** A message, which was sent to the member's address with that {@code context}. */
    public record SavedMessage(
            long context,
            ChareProxy source,
            Tag<?> tag,
            @Nullable Object value) {}
}
