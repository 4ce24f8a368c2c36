package io.tempo.internal.collective.algorithm;

import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.Port;

/**
 * The nodes' part of a scan by recursive doubling: in each round a node passes what it knows to the one twice as far
 * ahead as in the last. It needs one range of members on each node. For other placements a scan uses an allgather.
 *
 * <pre>
 * time      ceil(log2 n) * (latency + s * bytes / bandwidth), where a node sends s subtrees of the fold
 * messages  the sum of n - d over the powers of two d below n, for n nodes
 * </pre>
 */
public final class RecursiveDoublingScan {
    private RecursiveDoublingScan() {}

    /** Adds the subtrees of all earlier nodes to {@code earlier}, and uses {@code own} up. */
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
