package io.tempo.internal.recovery;

import io.tempo.Tag;
import io.tempo.internal.codec.value.Fingerprint;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Counts the messages from one {@link Origin} to one receiver outside its array, so that repeats can be told from new
 * messages. The lock that guards the {@link DuplicateFilter} guards its channels too.
 */
final class Channel {
    /** The position of the last message that was delivered to the receiver. */
    private Position delivered = Position.START;

    /** The position of the last message sent in the current run. After a rollback it is behind {@link #delivered}. */
    private Position sent = Position.START;

    /**
     * The value of {@link #sent} at each checkpoint, by step. A checkpoint has no entry if nothing was sent since the
     * one before.
     */
    private final NavigableMap<Long, Position> sentAtCheckpoint = new TreeMap<>();

    private boolean isUsedSinceCheckpoint;
    private volatile boolean expectsRepeats = true;

    /** The tag of the last delivered message, for error messages. */
    @Nullable
    Tag<?> latestTag;

    /**
     * A place in a channel.
     *
     * @param count the number of messages in that step so far
     * @param digest the sum of the fingerprints of all messages so far. As a sum, it does not depend on their order
     */
    record Position(long step, long count, long digest) {
        static final Position START = new Position(Long.MIN_VALUE, 0, 0);

        Position next(long inStep, long fingerprint) {
            return new Position(inStep, inStep == step ? count + 1 : 1, digest + Fingerprint.mix(inStep, fingerprint));
        }

        boolean isBefore(Position other) {
            return step != other.step ? step < other.step : count < other.count;
        }
    }

    /** How a message compares with those that were delivered before a rollback. */
    enum Verdict {
        NEW,
        REPEAT,
        /**
         * The message is at the position of the last delivered one, but it or an earlier repeat differs from its
         * original.
         */
        CHANGED_REPEAT,
        /** The message is new, but the repeated steps have skipped the last message that was delivered before it. */
        NEW_AFTER_GAP
    }

    /** Counts a message that was sent in a step, and tells whether it is new or a repeat. */
    Verdict accept(long step, long fingerprint) {
        boolean wasReplaying = isReplaying();
        isUsedSinceCheckpoint = true;
        sent = sent.next(step, fingerprint);
        if (isReplaying()) {
            return Verdict.REPEAT;
        }
        Position lastDelivered = delivered;
        delivered = sent;
        if (lastDelivered.isBefore(sent)) {
            return wasReplaying ? Verdict.NEW_AFTER_GAP : Verdict.NEW;
        }
        return lastDelivered.equals(sent) ? Verdict.REPEAT : Verdict.CHANGED_REPEAT;
    }

    Position sent() {
        return sent;
    }

    boolean isReplaying() {
        return sent.isBefore(delivered);
    }

    long lastDeliveredStep() {
        return delivered.step;
    }

    /** Notes a checkpoint, and tells whether a rollback to {@code oldestStep} or later could still repeat a message. */
    boolean checkpoint(long step, long oldestStep) {
        if (isUsedSinceCheckpoint) {
            sentAtCheckpoint.put(step, sent);
            isUsedSinceCheckpoint = false;
        }
        Long oldestNeeded = sentAtCheckpoint.floorKey(oldestStep);
        if (oldestNeeded != null) {
            sentAtCheckpoint.headMap(oldestNeeded).clear();
        }
        return delivered.step >= oldestStep || sentAtCheckpoint.higherKey(oldestStep) != null;
    }

    /** Notes that a rollback undoes the receiver too, so that messages sent again must be delivered again. */
    void expectNoRepeats() {
        expectsRepeats = false;
    }

    void rollBackTo(long step) {
        if (!expectsRepeats) {
            return;
        }
        sentAtCheckpoint.tailMap(step, false).clear();
        sent = sentAtCheckpoint.isEmpty()
                ? Position.START
                : sentAtCheckpoint.lastEntry().getValue();
        isUsedSinceCheckpoint = false;
    }
}
