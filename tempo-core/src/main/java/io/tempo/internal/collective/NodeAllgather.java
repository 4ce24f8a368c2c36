package io.tempo.internal.collective;

import io.tempo.internal.settings.Algorithm;
import java.util.List;

/** Runs an allgather between the nodes with the algorithm that the table picks. */
final class NodeAllgather {
    private NodeAllgather() {}

    /** Returns every node's parts by rank. */
    static List<byte[][]> run(Port port, AlgorithmTable algorithms, byte[][] own) {
        return algorithms.allgather() == Algorithm.RING ? RingAllgather.run(port, own) : BruckAllgather.run(port, own);
    }
}
