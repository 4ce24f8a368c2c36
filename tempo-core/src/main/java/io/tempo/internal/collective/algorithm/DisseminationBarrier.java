package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;

/**
 * Dissemination barrier: in round k each node signals the node 2^k ranks ahead of it. After the last round every node
 * has heard from all others, directly or indirectly. It suits any number of nodes.
 *
 * <pre>
 * time      ceil(log2 n) * latency
 * messages  n * ceil(log2 n), for n nodes
 * </pre>
 */
public final class DisseminationBarrier {
    private DisseminationBarrier() {}

    public static void run(Port port) {
        int ranks = port.ranks();
        for (int distance = 1; distance < ranks; distance *= 2) {
            port.send((port.rank() + distance) % ranks, distance);
            port.receive((port.rank() - distance + ranks) % ranks, distance);
        }
    }

    /** A barrier that also tells whether any node has given true. Each round has another pair of ranks, so all use one step. */
    public static boolean any(Port port, int step, boolean flag) {
        int ranks = port.ranks();
        boolean isSet = flag;
        for (int distance = 1; distance < ranks; distance *= 2) {
            port.send((port.rank() + distance) % ranks, step, new byte[] {(byte) (isSet ? 1 : 0)});
            isSet |= port.receive((port.rank() - distance + ranks) % ranks, step)[0][0] != 0;
        }
        return isSet;
    }
}
