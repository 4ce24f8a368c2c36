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
        return run(port, algorithms, own, 0);
    }

    /** As above, for a call that has other messages too. It uses at most one step for each rank, from {@code step} on. */
    public static List<byte[][]> run(Port port, AlgorithmTable algorithms, byte[][] own, int step) {
        return algorithms.allgather() == Algorithm.RING
                ? RingAllgather.run(port, own, step)
                : BruckAllgather.run(port, own, step);
    }
}
