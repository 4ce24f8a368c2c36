package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Gather up a binomial tree of nodes. The root gets few messages, so it suits many nodes.
 *
 * <pre>
 * time      ceil(log2 n) * latency + total bytes / bandwidth
 * messages  n - 1, for n nodes
 * </pre>
 */
public final class BinomialGather {
    private BinomialGather() {}

    /** Returns every node's parts by rank at the root, and nothing elsewhere. */
    public static List<byte[][]> run(Port port, int rootRank, byte[][] own) {
        BinomialTree tree = new BinomialTree(port, rootRank);
        List<byte[][]> subtree = new ArrayList<>();
        subtree.add(own);
        for (int child : tree.children()) {
            subtree.addAll(BatchedParts.split(port.receive(child, 0)));
        }
        if (!tree.isRoot()) {
            port.send(tree.parent(), 0, BatchedParts.join(subtree));
            return List.of();
        }
        Collections.rotate(subtree, rootRank);
        return subtree;
    }
}
