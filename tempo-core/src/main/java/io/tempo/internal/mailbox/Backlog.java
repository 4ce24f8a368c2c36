package io.tempo.internal.mailbox;

import org.jspecify.annotations.Nullable;

/** The messages that a mailbox's owner has looked at and not taken, in order of arrival. Only the owner uses it. */
final class Backlog {
    /*
     * A search scans the first few messages, and then uses an index. There is one index for each shape of pattern (see
     * Pattern.shape), built when that shape is first needed. A taken message stays in the indexes until a search comes
     * across it. The indexes are dropped once more messages have been taken than remain. The cost of building them
     * again is spread over those takes, so the amortised cost is constant, and memory stays proportional to the
     * backlog.
     */
    static final long TAKEN = -1;
    private static final int SCAN_LIMIT = 8;

    private @Nullable Envelope first;
    private @Nullable Envelope last;
    private int size;
    private long arrivals;
    private @Nullable BacklogIndex @Nullable [] indexByShape;
    /** For matches that want the least key. These are built and dropped in the same way. */
    private @Nullable KeyIndex @Nullable [] keyIndexByShape;

    private int takenSinceIndexed;

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    @Nullable
    Envelope first() {
        return first;
    }

    void add(Envelope envelope) {
        envelope.arrival = arrivals++;
        envelope.next = null;
        envelope.previous = last;
        if (last == null) {
            first = envelope;
        } else {
            last.next = envelope;
        }
        last = envelope;
        size++;
        if (indexByShape != null) {
            for (BacklogIndex index : indexByShape) {
                if (index != null) {
                    index.add(envelope);
                }
            }
        }
        if (keyIndexByShape != null) {
            for (KeyIndex index : keyIndexByShape) {
                if (index != null) {
                    index.add(envelope);
                }
            }
        }
    }

    @Nullable
    Envelope find(long context, Patterns<?> patterns) {
        if (patterns.ordersByKey()) {
            return findByKey(context, patterns);
        }
        Envelope envelope = first;
        for (int scanned = 0; envelope != null && scanned < SCAN_LIMIT; scanned++) {
            if (envelope.context == context && patterns.matches(envelope)) {
                return envelope;
            }
            envelope = envelope.next;
        }
        if (envelope == null) {
            return null;
        }
        Envelope oldest = null;
        for (Pattern pattern : patterns.alternatives) {
            Envelope candidate = indexFor(pattern).oldest(context, pattern);
            if (candidate != null && (oldest == null || candidate.arrival < oldest.arrival)) {
                oldest = candidate;
            }
        }
        return oldest;
    }

    /** Returns the least message of the alternatives that want the least key, unless another has an older one. */
    private @Nullable Envelope findByKey(long context, Patterns<?> patterns) {
        Envelope lowest = null;
        Envelope oldest = null;
        for (int at = 0; at < patterns.alternatives.length; at++) {
            Pattern pattern = patterns.alternatives[at];
            if (patterns.wantsLowestKey(at)) {
                Envelope candidate = lowest(context, pattern);
                if (candidate != null && (lowest == null || KeyIndex.precedes(candidate, lowest))) {
                    lowest = candidate;
                }
            } else {
                Envelope candidate = indexFor(pattern).oldest(context, pattern);
                // A select gives a message to the first case that fits, and such a case must not get it out of turn.
                if (candidate != null
                        && (oldest == null || candidate.arrival < oldest.arrival)
                        && !patterns.wantsLowestKey(patterns.firstMatching(candidate))) {
                    oldest = candidate;
                }
            }
        }
        return lowest == null || (oldest != null && oldest.arrival < lowest.arrival) ? oldest : lowest;
    }

    private @Nullable Envelope lowest(long context, Pattern pattern) {
        if (size > SCAN_LIMIT) {
            return keyIndexFor(pattern).lowest(context, pattern);
        }
        Envelope lowest = null;
        for (Envelope envelope = first; envelope != null; envelope = envelope.next) {
            if (envelope.context == context
                    && pattern.matches(envelope)
                    && (lowest == null || KeyIndex.precedes(envelope, lowest))) {
                lowest = envelope;
            }
        }
        return lowest;
    }

    void remove(Envelope envelope) {
        if (envelope.previous == null) {
            first = envelope.next;
        } else {
            envelope.previous.next = envelope.next;
        }
        if (envelope.next == null) {
            last = envelope.previous;
        } else {
            envelope.next.previous = envelope.previous;
        }
        envelope.next = null;
        envelope.previous = null;
        envelope.arrival = TAKEN;
        size--;
        if ((indexByShape != null || keyIndexByShape != null) && ++takenSinceIndexed > size) {
            indexByShape = null;
            keyIndexByShape = null;
            takenSinceIndexed = 0;
        }
    }

    private BacklogIndex indexFor(Pattern pattern) {
        if (indexByShape == null) {
            indexByShape = new @Nullable BacklogIndex[Pattern.SHAPES];
        }
        BacklogIndex index = indexByShape[pattern.shape()];
        if (index == null) {
            index = new BacklogIndex(pattern, size);
            for (Envelope envelope = first; envelope != null; envelope = envelope.next) {
                index.add(envelope);
            }
            indexByShape[pattern.shape()] = index;
        }
        return index;
    }

    private KeyIndex keyIndexFor(Pattern pattern) {
        if (keyIndexByShape == null) {
            keyIndexByShape = new @Nullable KeyIndex[Pattern.SHAPES];
        }
        KeyIndex index = keyIndexByShape[pattern.shape()];
        if (index == null) {
            index = new KeyIndex(pattern);
            for (Envelope envelope = first; envelope != null; envelope = envelope.next) {
                index.add(envelope);
            }
            keyIndexByShape[pattern.shape()] = index;
        }
        return index;
    }
}
