package io.tempo.internal.collective.algorithm;

import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.Port;

/**
 * Scan between the nodes by recursive doubling: in round k each node sends its partial result to the node 2^k ranks
 * ahead of it. Each node must hold one range of members. For other placements a scan uses an allgather.
 *
 * <pre>
 * time      ceil(log2 n) * (latency + s * bytes / bandwidth), where a node sends s subtrees of the fold
 * messages  the sum of n - d over the powers of two d below n, for n nodes
 * </pre>
 */
public final class RecursiveDoublingScan {
    private RecursiveDoublingScan() {}

    /**
     * Adds the subtrees of all earlier nodes to {@code earlier}. It changes {@code own}, which is of no use afterwards.
     */
    public static void run(Port port, Codec codec, Fold own, Fold earlier) {
        for (int distance = 1; distance < port.ranks(); distance *= 2) {
            if (port.rank() + distance < port.ranks()) {
                port.send(port.rank() + distance, distance, own.encode(codec));
            }
            if (port.rank() >= distance) {
                byte[][] parts = port.receive(port.rank() - distance, distance);
                earlier.merge(Fold.decode(codec, parts));
                if (port.rank() + 2L * distance < port.ranks()) {
                    own.merge(Fold.decode(codec, parts));
                }
            }
        }
    }
}
