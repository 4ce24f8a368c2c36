package io.tempo.internal.collective.algorithm;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.base.Port;
import java.lang.reflect.Array;

/**
 * Broadcast of a long array in segments, down a chain or a binary tree of nodes. A node forwards one segment while the
 * next arrives, so the time barely grows with the number of nodes.
 *
 * <pre>
 * time      depth * latency + (depth - 1 + k) * f * (overhead + segment / bandwidth), for k segments and f children
 * depth     n - 1 for the chain, floor(log2 n) for the tree
 * messages  (n - 1) * (k + 1), for n nodes: the plan goes ahead by {@link BinomialBcast}
 * </pre>
 */
final class PipelinedBcast {
    private PipelinedBcast() {}

    /** Fills {@code array} with the root's. */
    static void run(Port port, int rootRank, int fanOut, int segmentElements, Object array) {
        PrimitiveArray kind = requireNonNull(PrimitiveArray.of(array));
        int ranks = port.ranks();
        int place = (port.rank() - rootRank + ranks) % ranks;
        int length = Array.getLength(array);
        int step = 1;
        for (int from = 0; from < length; step++) {
            int count = Math.min(segmentElements, length - from);
            byte[] segment = place == 0
                    ? kind.encode(array, from, count)
                    : port.receive((rootRank + (place - 1) / fanOut) % ranks, step)[0];
            for (int child = place * fanOut + 1; child <= (place + 1) * fanOut && child < ranks; child++) {
                port.send((rootRank + child) % ranks, step, segment);
            }
            if (place != 0) {
                kind.read(segment, 0, array, from, count);
            }
            from += count;
        }
    }
}
