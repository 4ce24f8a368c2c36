package io.tempo.internal.cluster;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;

/** A count for each other node. The sum leaves lost nodes out, since the matching counts on their side are gone. */
public final class PeerTally {
    private final AtomicLongArray counts;

    public PeerTally(int nodes) {
        counts = new AtomicLongArray(nodes);
    }

    public void count(int peer) {
        counts.incrementAndGet(peer);
    }

    void retract(int peer) {
        counts.decrementAndGet(peer);
    }

    public long sumOver(int[] liveNodes) {
        return Arrays.stream(liveNodes).mapToLong(counts::get).sum();
    }
}
