package io.tempo.internal.mailbox;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the message with the least key in a backlog that matches a pattern of one given shape. As in {@link BacklogIndex},
 * each message matches exactly one pattern of that shape. Each such pattern has a binary heap.
 */
final class KeyIndex {
    /** Added to the rank of a message with no key, to put it behind those with the greatest key. */
    private static final long WITHOUT_KEY = 1L << 62;

    private final Pattern shape;
    private final Map<Queue, Heap> heaps = new HashMap<>();

    private record Queue(long context, Pattern pattern) {}

    KeyIndex(Pattern shape) {
        this.shape = shape;
    }

    /** Tells whether {@code first} is to be taken before {@code second}. Both are in the backlog. */
    static boolean precedes(Envelope first, Envelope second) {
        return precedes(keyOf(first), rankOf(first), keyOf(second), rankOf(second));
    }

    private static boolean precedes(long key, long rank, long otherKey, long otherRank) {
        return key != otherKey ? key < otherKey : rank < otherRank;
    }

    private static long keyOf(Envelope envelope) {
        return envelope.tag.key().orElse(Long.MAX_VALUE);
    }

    /** Orders the messages of one key. */
    private static long rankOf(Envelope envelope) {
        return envelope.arrival + (envelope.tag.key().isPresent() ? 0 : WITHOUT_KEY);
    }

    void add(Envelope envelope) {
        heaps.computeIfAbsent(new Queue(envelope.context, shape.matching(envelope)), queue -> new Heap())
                .add(envelope);
    }

    @Nullable
    Envelope lowest(long context, Pattern pattern) {
        Heap heap = heaps.get(new Queue(context, pattern));
        return heap == null ? null : heap.lowest();
    }

    /** Keeps keys and ranks in an array of their own, since a taken message loses its rank, and to spare the cache. */
    private static final class Heap {
        private @Nullable Envelope[] messages = new Envelope[2];

        /** The key and the rank of each message. */
        private long[] order = new long[4];

        private int size;

        void add(Envelope envelope) {
            if (size == messages.length) {
                messages = Arrays.copyOf(messages, 2 * size);
                order = Arrays.copyOf(order, 4 * size);
            }
            siftUp(size++, envelope, keyOf(envelope), rankOf(envelope));
        }

        @Nullable
        Envelope lowest() {
            Envelope top = messages[0];
            while (top != null && top.arrival == Backlog.TAKEN) {
                removeTop();
                top = messages[0];
            }
            return top;
        }

        /** Moves the gap down to a leaf and fills it with the last message, which mostly belongs near there. */
        private void removeTop() {
            int last = --size;
            int gap = 0;
            for (int child = 1; child < last; child = 2 * gap + 1) {
                if (child + 1 < last && isBefore(order[2 * child + 2], order[2 * child + 3], child)) {
                    child++;
                }
                move(child, gap);
                gap = child;
            }
            siftUp(gap, messages[last], order[2 * last], order[2 * last + 1]);
            messages[last] = null;
        }

        private void siftUp(int from, @Nullable Envelope envelope, long key, long rank) {
            int gap = from;
            while (gap > 0 && isBefore(key, rank, (gap - 1) / 2)) {
                move((gap - 1) / 2, gap);
                gap = (gap - 1) / 2;
            }
            put(gap, envelope, key, rank);
        }

        private boolean isBefore(long key, long rank, int place) {
            return precedes(key, rank, order[2 * place], order[2 * place + 1]);
        }

        private void move(int from, int to) {
            put(to, messages[from], order[2 * from], order[2 * from + 1]);
        }

        private void put(int place, @Nullable Envelope envelope, long key, long rank) {
            messages[place] = envelope;
            order[2 * place] = key;
            order[2 * place + 1] = rank;
        }
    }
}
