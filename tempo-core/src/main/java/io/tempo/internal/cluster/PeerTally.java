package io.tempo.internal.cluster;

import io.tempo.internal.link.PeerTable;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/**
 * A count for each other node. The sum leaves lost nodes out, since the matching counts on their side are gone. Each
 * count is striped, so senders on different cores write to no common cache line.
 */
public final class PeerTally {
    private final PeerTable<LongAdder> counts;

    public PeerTally(int nodes) {
        counts = new PeerTable<>(nodes, peer -> new LongAdder());
    }

    public void count(int peer) {
        counts.get(peer).increment();
    }

    /** Allocates first, so that a full heap leaves no peer counted. */
    void countAll(List<Integer> peers) {
        peers.stream().map(counts::get).toList().forEach(LongAdder::increment);
    }

    public void retract(int peer) {
        counts.get(peer).decrement();
    }

    long countOf(int peer) {
        LongAdder count = counts.find(peer);
        return count == null ? 0 : count.sum();
    }

    public long sumOver(int[] liveNodes) {
        return Arrays.stream(liveNodes).mapToLong(this::countOf).sum();
    }
}
