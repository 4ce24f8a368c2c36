package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Allgather by Bruck's algorithm: in each round a node passes on all parts that it has, so the number that each node
 * has doubles. It suits any number of nodes.
 *
 * <pre>
 * time      ceil(log2 n) * latency + total bytes / bandwidth
 * messages  n * ceil(log2 n), for n nodes
 * </pre>
 */
final class BruckAllgather {
    private BruckAllgather() {}

    /** Returns every node's parts by rank. */
    static List<byte[][]> run(Port port, byte[][] own, int firstStep) {
        int ranks = port.ranks();
        // This rank's parts, and then those of the ranks before it, going backwards.
        List<byte[][]> held = new ArrayList<>(ranks);
        held.add(own);
        for (int distance = 1; distance < ranks; distance *= 2) {
            port.send(
                    (port.rank() + distance) % ranks,
                    firstStep + distance,
                    BatchedParts.join(held.subList(0, Math.min(distance, ranks - distance))));
            held.addAll(
                    BatchedParts.split(port.receive((port.rank() - distance + ranks) % ranks, firstStep + distance)));
        }
        Collections.reverse(held);
        Collections.rotate(held, port.rank() + 1);
        return held;
    }
}
