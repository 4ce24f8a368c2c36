package io.tempo.internal.trace;

/**
 * The few chares for which one chare has waited longest. It is a Misra-Gries summary: a peer that has caused more than a
 * fifth of the waiting is sure to be in it, however many others there were.
 */
final class LongestWaits {
    static final int SLOTS = 4;

    /** Indices into the chares of the same {@link Recording}. A slot with no time is free. */
    final int[] peers = new int[SLOTS];

    final long[] nanos = new long[SLOTS];

    void add(int peer, long waitedNanos) {
        int least = 0;
        for (int slot = 0; slot < SLOTS; slot++) {
            if (peers[slot] == peer && nanos[slot] > 0) {
                nanos[slot] += waitedNanos;
                return;
            }
            least = nanos[slot] < nanos[least] ? slot : least;
        }
        long cancelled = Math.min(nanos[least], waitedNanos);
        for (int slot = 0; slot < SLOTS; slot++) {
            nanos[slot] -= cancelled;
        }
        if (waitedNanos > cancelled) {
            peers[least] = peer;
            nanos[least] = waitedNanos - cancelled;
        }
    }
}
