package io.tempo.internal.collective.algorithm;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.collective.base.ArraySteps;
import io.tempo.internal.collective.base.Port;
import java.util.function.IntFunction;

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
    /** Segments keep arriving while a node forwards earlier ones, and should find their place ready. */
    private static final int POSTED_AHEAD = 32;

    private PipelinedBcast() {}

    /** Fills {@code array} with the root's elements. */
    static void run(ArraySteps arrays, int rootRank, int fanOut, int segmentElements, Region array) {
        Port port = arrays.port();
        int ranks = port.ranks();
        int place = (port.rank() - rootRank + ranks) % ranks;
        int parent = (rootRank + (place - 1) / fanOut) % ranks;
        int segments = Math.ceilDiv(array.length(), segmentElements);
        IntFunction<Region> segmentAt = segment -> array.part(
                segment * segmentElements, Math.min(segmentElements, array.length() - segment * segmentElements));
        int posted = 0;
        for (int segment = 0; segment < segments; segment++) {
            if (place != 0) {
                for (; posted < Math.min(segments, segment + POSTED_AHEAD); posted++) {
                    port.post(parent, 1 + posted, segmentAt.apply(posted));
                }
                arrays.receiveInto(parent, 1 + segment, segmentAt.apply(segment));
            }
            for (int child = place * fanOut + 1; child <= (place + 1) * fanOut && child < ranks; child++) {
                port.sendArray((rootRank + child) % ranks, 1 + segment, segmentAt.apply(segment));
            }
        }
    }
}
