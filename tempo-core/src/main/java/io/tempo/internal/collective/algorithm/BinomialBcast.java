package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;

/**
 * Broadcast down a binomial tree of nodes: few rounds, so it suits short values.
 *
 * <pre>
 * time      ceil(log2 n) * (latency + bytes / bandwidth)
 * messages  n - 1, for n nodes
 * </pre>
 *
 * For long values see {@link PipelinedBcast}.
 */
final class BinomialBcast {
    private BinomialBcast() {}

    /** Returns the root's parts on every node. Only the root reads {@code atRoot}. */
    static byte[][] run(Port port, int rootRank, byte[][] atRoot) {
        BinomialTree tree = new BinomialTree(port, rootRank);
        byte[][] parts = tree.isRoot() ? atRoot : port.receive(tree.parent(), 0);
        for (int child : tree.children().reversed()) {
            port.send(child, 0, parts);
        }
        return parts;
    }
}
