package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;
import java.util.function.IntFunction;

/**
 * All-to-all with one message between each two nodes. Each node sends first to the next rank, so that the nodes do not
 * all send to the same one at once.
 *
 * <pre>
 * time      latency + (n - 1) * overhead + a node's bytes / bandwidth
 * messages  n * (n - 1), for n nodes
 * </pre>
 */
public final class PairwiseAlltoall {
    private PairwiseAlltoall() {}

    /** Takes the parts that came from a rank. */
    public interface Receiver {
        void take(int rank, byte[][] parts);
    }

    /** Exchanges parts with every other rank. */
    public static void run(Port port, IntFunction<byte[][]> partsFor, Receiver receiver) {
        int ranks = port.ranks();
        for (int distance = 1; distance < ranks; distance++) {
            int rank = (port.rank() + distance) % ranks;
            port.send(rank, 0, partsFor.apply(rank));
        }
        for (int distance = 1; distance < ranks; distance++) {
            int rank = (port.rank() - distance + ranks) % ranks;
            receiver.take(rank, port.receive(rank, 0));
        }
    }
}
