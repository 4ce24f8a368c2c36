package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.FoldSteps;
import io.tempo.internal.collective.base.Port;

/**
 * Reduction straight to the root, which applies the operator to what all nodes send.
 *
 * <pre>
 * time      latency + (n - 1) * (overhead + s * bytes / bandwidth), where a node sends s subtrees of the fold
 * messages  n - 1, for n nodes
 * </pre>
 */
public final class DirectReduce {
    private DirectReduce() {}

    /** Completes the fold at the root. */
    public static void run(Port port, FoldSteps steps, int rootRank, Fold fold) {
        if (port.rank() != rootRank) {
            steps.send(rootRank, 0, fold);
            return;
        }
        for (int rank = 0; rank < port.ranks(); rank++) {
            if (rank != rootRank) {
                fold.merge(steps.receive(rank, 0));
            }
        }
    }
}
