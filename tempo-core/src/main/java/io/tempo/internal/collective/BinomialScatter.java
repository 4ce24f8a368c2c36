package io.tempo.internal.collective;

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
final class BinomialScatter {
    private BinomialScatter() {}

    /** Returns this node's parts. Only the root is asked for {@code partsFor} a rank. */
    static byte[][] run(Port port, int rootRank, IntFunction<byte[][]> partsFor) {
        BinomialTree tree = new BinomialTree(port, rootRank);
        int ranks = port.ranks();
        List<byte[][]> subtree = tree.isRoot()
                ? IntStream.range(0, ranks)
                        .mapToObj(offset -> partsFor.apply((rootRank + offset) % ranks))
                        .toList()
                : Bundles.split(port.receive(tree.parent(), 0));
        int end = subtree.size();
        for (int child : tree.children().reversed()) {
            int start = (child - port.rank() + ranks) % ranks;
            port.send(child, 0, Bundles.join(subtree.subList(start, end)));
            end = start;
        }
        return subtree.getFirst();
    }
}
