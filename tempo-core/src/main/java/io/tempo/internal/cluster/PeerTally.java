package io.tempo.internal.cluster;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A count for each other node. The sum leaves lost nodes out, since the matching counts on their side are gone. Each
 * count is striped, so senders on different cores write to no common cache line.
 */
public final class PeerTally {
    private final AtomicReferenceArray<@Nullable LongAdder> counts;

    public PeerTally(int nodes) {
        counts = new AtomicReferenceArray<>(nodes);
    }

    private LongAdder of(int peer) {
        if (counts.get(peer) == null) {
            counts.compareAndSet(peer, null, new LongAdder());
        }
        return requireNonNull(counts.get(peer));
    }

    public void count(int peer) {
        of(peer).increment();
    }

    /** Allocates first, so that a full heap leaves no peer counted. */
    void countAll(List<Integer> peers) {
        peers.stream().map(this::of).toList().forEach(LongAdder::increment);
    }

    public void retract(int peer) {
        of(peer).decrement();
    }

    long countOf(int peer) {
        LongAdder count = counts.get(peer);
        return count == null ? 0 : count.sum();
    }

    public long sumOver(int[] liveNodes) {
        return Arrays.stream(liveNodes).mapToLong(this::countOf).sum();
    }
}
