package io.tempo.internal.recovery;

import io.tempo.internal.address.Ref;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Drops the messages that a stepped array sends again after a rollback, so that this node's chares get each once. */
final class DuplicateFilter {
    /*
     * A step that runs again makes the same sends, and a link keeps their order. So counting the messages of each
     * sender to each receiver tells the repeats from the new ones, and no record of a single message is needed.
     *
     * The caller holds the lock of the array's InputLog, which must see the sends in the same order.
     */

    private static final int CHANNEL_BYTES = 2 * LogBudget.ENTRY_BYTES;

    private final LogBudget budget;
    private final Map<Key, Channel> channels = new LinkedHashMap<>();

    /**
     * Identifies a channel. Each message of a timer has a channel of its own, since the number of its copies depends on
     * the time and can differ between runs.
     */
    private record Key(long sender, Ref receiver, long context, boolean isFromTimer) {
        static Key of(Output output) {
            Origin origin = output.origin();
            long sender =
                    output.isFromTimer() ? origin.child(output.fingerprint()).path() : origin.path();
            return new Key(sender, output.message().target(), output.message().context(), output.isFromTimer());
        }
    }

    DuplicateFilter(LogBudget budget) {
        this.budget = budget;
    }

    /**
     * Returns the output's channel, or null if the receiver has had nothing from that sender that could be repeated.
     */
    @Nullable
    Channel find(Output output) {
        return channels.get(Key.of(output));
    }

    Channel open(Output output) {
        return channels.computeIfAbsent(Key.of(output), key -> {
            budget.addUntilCheckpoint(CHANNEL_BYTES);
            return new Channel();
        });
    }

    void checkpoint(long step, long oldestStep) {
        long before = channels.size();
        channels.values().removeIf(channel -> !channel.checkpoint(step, oldestStep));
        budget.add((channels.size() - before) * CHANNEL_BYTES);
    }

    void rollBackTo(long step) {
        channels.values().forEach(channel -> channel.rollBackTo(step));
    }

    /**
     * Describes a message that a step before {@code beforeStep} sent before a rollback and has not sent again, if any.
     */
    Optional<String> missingRepeat(long beforeStep) {
        return channels.entrySet().stream()
                .filter(entry -> !entry.getKey().isFromTimer
                        && entry.getValue().isReplaying()
                        && entry.getValue().lastDeliveredStep() < beforeStep)
                .map(entry ->
                        "it has not sent " + entry.getKey().receiver + " the message " + entry.getValue().latestTag
                                + " of step " + entry.getValue().lastDeliveredStep() + " again")
                .findFirst();
    }

    void clear() {
        budget.add((long) -channels.size() * CHANNEL_BYTES);
        channels.clear();
    }
}
