package io.tempo.internal.collective;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Broadcast down a binomial tree of nodes: few rounds, so it suits short values.
 *
 * <pre>
 * time      ceil(log2 n) * (latency + bytes / bandwidth)
 * messages  n - 1, for n nodes
 * </pre>
 */
final class BinomialBcast {
    private BinomialBcast() {}

    /** Returns the root's bytes, which only the root gives. */
    static byte[] run(Port port, int rootRank, byte @Nullable [] atRoot) {
        BinomialTree tree = new BinomialTree(port, rootRank);
        byte[] bytes = tree.isRoot() ? requireNonNull(atRoot) : port.receive(tree.parent(), 0)[0];
        for (int child : tree.children().reversed()) {
            port.send(child, 0, bytes);
        }
        return bytes;
    }
}
