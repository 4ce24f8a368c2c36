package io.tempo.internal.mailbox;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A backlog's messages, queued under the one pattern of a given shape that each matches. It is a hash table of queues
 * in three arrays, since objects for each message would soon outgrow the cache.
 */
final class BacklogIndex {
    /*
     * Messages have places, from 1, in order of arrival, and 0 means none. A queue is known by the place of its first
     * message ever, which also serves as its key.
     */
    private static final int NEXT_IN_QUEUE = 0;
    private static final int NEXT_QUEUE = 1;
    private static final int HEAD = 2;
    private static final int TAIL = 3;
    private static final int FIELDS = 4;

    private final Pattern shape;
    private Envelope[] messages;
    private int[] links;
    private int[] buckets;
    private int count;

    BacklogIndex(Pattern shape, int expectedMessages) {
        this.shape = shape;
        int capacity = 2 * Integer.highestOneBit(expectedMessages + 1);
        messages = new Envelope[capacity];
        links = new int[FIELDS * capacity];
        buckets = new int[capacity];
    }

    void add(Envelope envelope) {
        if (count + 1 == messages.length) {
            grow();
        }
        int place = ++count;
        messages[place] = envelope;
        Pattern fitted = shape.matching(envelope);
        int bucket = bucketOf(envelope.context, fitted);
        int queue = queueIn(bucket, envelope.context, fitted);
        if (queue == 0) {
            queue = place;
            links[FIELDS * queue + NEXT_QUEUE] = buckets[bucket];
            buckets[bucket] = queue;
        }
        if (links[FIELDS * queue + HEAD] == 0) {
            links[FIELDS * queue + HEAD] = place;
        } else {
            links[FIELDS * links[FIELDS * queue + TAIL] + NEXT_IN_QUEUE] = place;
        }
        links[FIELDS * queue + TAIL] = place;
    }

    @Nullable
    Envelope oldest(long context, Pattern pattern) {
        int queue = queueIn(bucketOf(context, pattern), context, pattern);
        int head = links[FIELDS * queue + HEAD];
        while (head != 0 && messages[head].arrival == Backlog.TAKEN) {
            head = links[FIELDS * head + NEXT_IN_QUEUE];
        }
        links[FIELDS * queue + HEAD] = head;
        return head == 0 ? null : messages[head];
    }

    /** Neighbouring keys stay neighbours, for the cache's sake, and the rest of the hash is spread. */
    private int bucketOf(long context, Pattern pattern) {
        int hash = pattern.hashCode() + 1_000_003 * Long.hashCode(context);
        return (hash + (((hash >>> 6) * 0x9E3779B9) >>> 6)) & (buckets.length - 1);
    }

    private int queueIn(int bucket, long context, Pattern pattern) {
        int queue = buckets[bucket];
        while (queue != 0 && !(messages[queue].context == context && pattern.matches(messages[queue]))) {
            queue = links[FIELDS * queue + NEXT_QUEUE];
        }
        return queue;
    }

    private void grow() {
        List<Envelope> held = Arrays.asList(messages).subList(1, count + 1);
        messages = new Envelope[2 * messages.length];
        links = new int[FIELDS * messages.length];
        buckets = new int[messages.length];
        count = 0;
        held.stream().filter(envelope -> envelope.arrival != Backlog.TAKEN).forEach(this::add);
    }
}
