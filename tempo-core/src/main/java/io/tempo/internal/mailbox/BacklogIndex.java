package io.tempo.internal.mailbox;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the oldest message in a backlog that matches a pattern of one given shape. Each message matches exactly one
 * pattern of that shape, so this is a hash table from patterns to queues of messages. It is kept in three arrays, since
 * an object for each message would soon outgrow the CPU cache.
 */
final class BacklogIndex {
    /*
     * A message's place is its number in order of arrival, from 1, and 0 means no message. A queue is identified by the
     * place of the first message that it ever held. That message also serves as the queue's key in the hash table.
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

    /**
     * Tags with consecutive keys get consecutive buckets, which suits the cache. The higher bits of the hash are mixed.
     */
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
