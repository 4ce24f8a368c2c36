package io.tempo.internal.link;

import io.tempo.internal.bulk.Stripes;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * The links that hold short packets back to batch them, listed by the stripe of each packet's sender. So a thread that
 * begins to wait finds its own packets without looking at a list that all cores share.
 */
final class HoldingLinks {
    private final List<Queue<Link>> byStripe = Stream.<Queue<Link>>generate(ConcurrentLinkedQueue::new)
            .limit(Stripes.COUNT)
            .toList();

    void add(int stripe, Link link) {
        byStripe.get(stripe).add(link);
    }

    /** Has the links send what the calling thread has left in them. */
    void release() {
        int stripe = Stripes.ofCurrentThread();
        Queue<Link> links = byStripe.get(stripe);
        for (Link link = links.poll(); link != null; link = links.poll()) {
            link.release(stripe);
        }
    }
}
