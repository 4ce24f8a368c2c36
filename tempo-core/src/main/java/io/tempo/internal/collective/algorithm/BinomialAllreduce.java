package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.FoldSteps;
import io.tempo.internal.collective.base.Port;

/**
 * Allreduce as a plain tree of sends: a reduction to the first node, and a broadcast from it. It has the fewest
 * messages, and the operator runs only once on each pair of operands.
 *
 * <pre>
 * time      2 * ceil(log2 n) * (latency + bytes / bandwidth)
 * messages  2 * (n - 1), for n nodes
 * </pre>
 */
public final class BinomialAllreduce {
    private BinomialAllreduce() {}

    /** Completes the fold on every node. */
    public static void run(Port port, FoldSteps steps, Fold fold) {
        BinomialReduce.run(port, steps, 0, fold);
        BinomialTree tree = new BinomialTree(port, 0);
        if (!tree.isRoot()) {
            fold.subtrees().clear();
            fold.merge(steps.receive(tree.parent(), 0));
        }
        for (int child : tree.children().reversed()) {
            steps.send(child, 0, fold);
        }
    }
}
