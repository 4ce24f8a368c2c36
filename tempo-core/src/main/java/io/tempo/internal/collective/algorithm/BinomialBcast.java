package io.tempo.internal.collective.algorithm;

import io.tempo.internal.bulk.Region;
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

    /** Passes parts on to this node's children. */
    static void forward(Port port, BinomialTree tree, byte[]... parts) {
        for (int child : tree.children().reversed()) {
            port.send(child, 0, parts);
        }
    }

    /** Passes parts and elements on to this node's children. */
    static void forward(Port port, BinomialTree tree, Region elements, byte[][] parts) {
        for (int child : tree.children().reversed()) {
            port.sendArray(child, 0, elements, parts);
        }
    }
}
