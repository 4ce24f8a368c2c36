package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Allgather around a ring. Each node talks to its neighbours only, which suits a network whose far links are slow.
 *
 * <pre>
 * time      (n - 1) * latency + total bytes / bandwidth
 * messages  n * (n - 1), for n nodes
 * </pre>
 */
final class RingAllgather {
    private RingAllgather() {}

    /** Returns every node's parts by rank. */
    static List<byte[][]> run(Port port, byte[][] own, int firstStep) {
        int ranks = port.ranks();
        List<byte[][]> byRank = new ArrayList<>(Collections.nCopies(ranks, own));
        byte[][] newest = own;
        for (int round = 1; round < ranks; round++) {
            port.send((port.rank() + 1) % ranks, firstStep + round, newest);
            newest = port.receive((port.rank() - 1 + ranks) % ranks, firstStep + round);
            byRank.set((port.rank() - round + ranks) % ranks, newest);
        }
        return byRank;
    }
}
