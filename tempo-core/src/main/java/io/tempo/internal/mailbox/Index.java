package io.tempo.internal.mailbox;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A backlog's messages, queued under the one pattern of a given shape that each matches. */
final class Index {
    private final Pattern shape;
    private final Map<Key, ArrayDeque<Envelope>> queues;

    private record Key(long context, Pattern pattern) {}

    Index(Pattern shape, int expectedMessages) {
        this.shape = shape;
        this.queues = HashMap.newHashMap(expectedMessages);
    }

    void add(Envelope envelope) {
        queues.computeIfAbsent(new Key(envelope.context, shape.fittedTo(envelope)), key -> new ArrayDeque<>(1))
                .add(envelope);
    }

    @Nullable
    Envelope oldest(long context, Pattern pattern) {
        ArrayDeque<Envelope> queue = queues.get(new Key(context, pattern));
        if (queue == null) {
            return null;
        }
        while (!queue.isEmpty() && queue.getFirst().arrival == Backlog.TAKEN) {
            queue.removeFirst();
        }
        return queue.peekFirst();
    }
}
