package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Gather straight to the root. No byte travels twice, so it suits few nodes.
 *
 * <pre>
 * time      latency + (n - 1) * overhead + total bytes / bandwidth
 * messages  n - 1, for n nodes
 * </pre>
 */
public final class DirectGather {
    private DirectGather() {}

    /** Returns every node's parts by rank at the root, and nothing elsewhere. */
    public static List<byte[][]> run(Port port, int rootRank, byte[][] own) {
        if (port.rank() != rootRank) {
            port.send(rootRank, 0, own);
            return List.of();
        }
        return IntStream.range(0, port.ranks())
                .mapToObj(rank -> rank == rootRank ? own : port.receive(rank, 0))
                .toList();
    }
}
