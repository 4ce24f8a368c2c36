package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.FoldSteps;
import io.tempo.internal.collective.base.Port;

/**
 * Reduction up a binomial tree of nodes, for any operator.
 *
 * <pre>
 * time      ceil(log2 n) * (latency + s * bytes / bandwidth), where a node sends s subtrees of the fold
 * messages  n - 1, for n nodes
 * </pre>
 */
public final class BinomialReduce {
    private BinomialReduce() {}

    /** Completes the fold at the root. */
    public static void run(Port port, FoldSteps steps, int rootRank, Fold fold) {
        BinomialTree tree = new BinomialTree(port, rootRank);
        for (int child : tree.children()) {
            fold.merge(steps.receive(child, 0));
        }
        if (!tree.isRoot()) {
            steps.send(tree.parent(), 0, fold);
        }
    }
}
