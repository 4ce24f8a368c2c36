package io.tempo.internal.chare;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;

/** A count for each other node. Its sum leaves the lost nodes out, since their side of the count went with them. */
final class PeerTally {
    private final AtomicLongArray counts;

    PeerTally(int nodes) {
        counts = new AtomicLongArray(nodes);
    }

    void count(int peer) {
        counts.incrementAndGet(peer);
    }

    void retract(int peer) {
        counts.decrementAndGet(peer);
    }

    long sumOver(int[] living) {
        return Arrays.stream(living).mapToLong(counts::get).sum();
    }
}
