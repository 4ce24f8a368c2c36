package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;
import java.util.function.IntFunction;

/**
 * Scatter straight from the root. No byte travels twice, so it suits few nodes.
 *
 * <pre>
 * time      latency + (n - 1) * overhead + total bytes / bandwidth
 * messages  n - 1, for n nodes
 * </pre>
 */
public final class DirectScatter {
    private DirectScatter() {}

    /** Returns this node's parts. Only the root calls {@code partsFor}, once for each rank. */
    public static byte[][] run(Port port, int rootRank, IntFunction<byte[][]> partsFor) {
        if (port.rank() != rootRank) {
            return port.receive(rootRank, 0);
        }
        for (int offset = 1; offset < port.ranks(); offset++) {
            int rank = (rootRank + offset) % port.ranks();
            port.send(rank, 0, partsFor.apply(rank));
        }
        return partsFor.apply(rootRank);
    }
}
