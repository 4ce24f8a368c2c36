package io.tempo.internal.recovery;

import io.tempo.Tag;
import io.tempo.internal.codec.value.Fingerprint;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The messages from one {@link Origin} to one address outside its array. A {@link DuplicateFilter} guards it. */
final class Channel {
    /** The last message that the receiver has had. */
    private Position delivered = Position.START;

    /** The last message of the current run of the steps. After a rollback it is behind {@link #delivered}. */
    private volatile Position sent = Position.START;

    /** What {@link #sent} was at each checkpoint, by step. It has no entry for a checkpoint that changed nothing. */
    private final NavigableMap<Long, Position> sentAtCheckpoint = new TreeMap<>();

    private boolean isUsedSinceCheckpoint;
    private volatile boolean expectsRepeats = true;

    /** The tag of the last delivered message, for an error. */
    @Nullable
    Tag<?> latestTag;

    /**
     * A place in a channel.
     *
     * @param count the number of messages in that step so far
     * @param digest the sum of the fingerprints of all messages so far, which their order does not change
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

    /** What a message is, compared with those from before a rollback. */
    enum Verdict {
        NEW,
        REPEAT,
        /** It takes the place of the last delivered message, but the repeats differ from the originals. */
        CHANGED_REPEAT,
        /** It comes after the last delivered message, which was never repeated. */
        NEW_AFTER_GAP
    }

    Verdict accept(long step, long fingerprint) {
        boolean wasReplaying = isReplaying();
        isUsedSinceCheckpoint = true;
        sent = sent.next(step, fingerprint);
        if (isReplaying()) {
            return Verdict.REPEAT;
        }
        Position first = delivered;
        delivered = sent;
        if (first.isBefore(sent)) {
            return wasReplaying ? Verdict.NEW_AFTER_GAP : Verdict.NEW;
        }
        return first.equals(sent) ? Verdict.REPEAT : Verdict.CHANGED_REPEAT;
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

    /** Notes that a rollback undoes the receiver too. */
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
