package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Scatter down a binomial tree of nodes. The root sends few messages, so it suits many nodes.
 *
 * <pre>
 * time      ceil(log2 n) * latency + total bytes / bandwidth
 * messages  n - 1, for n nodes
 * </pre>
 */
public final class BinomialScatter {
    private BinomialScatter() {}

    /** Returns this node's parts. Only the root calls {@code partsFor}, once for each rank. */
    public static byte[][] run(Port port, int rootRank, IntFunction<byte[][]> partsFor) {
        BinomialTree tree = new BinomialTree(port, rootRank);
        int ranks = port.ranks();
        List<byte[][]> subtree = tree.isRoot()
                ? IntStream.range(0, ranks)
                        .mapToObj(offset -> partsFor.apply((rootRank + offset) % ranks))
                        .toList()
                : BatchedParts.split(port.receive(tree.parent(), 0));
        int end = subtree.size();
        for (int child : tree.children().reversed()) {
            int start = (child - port.rank() + ranks) % ranks;
            port.send(child, 0, BatchedParts.join(subtree.subList(start, end)));
            end = start;
        }
        return subtree.getFirst();
    }
}
