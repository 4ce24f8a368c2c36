package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.collective.base.Port;
import io.tempo.internal.settings.Algorithm;
import java.util.List;

/** Runs an allgather between the nodes with the algorithm that the table picks. */
public final class NodeAllgather {
    private NodeAllgather() {}

    /** Returns every node's parts by rank. */
    public static List<byte[][]> run(Port port, AlgorithmTable algorithms, byte[][] own) {
        return algorithms.allgather() == Algorithm.RING ? RingAllgather.run(port, own) : BruckAllgather.run(port, own);
    }
}
