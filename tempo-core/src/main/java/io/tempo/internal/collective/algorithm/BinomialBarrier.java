package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;

/**
 * Barrier up and down a binomial tree of nodes: twice the rounds of {@link DisseminationBarrier}, but few messages.
 *
 * <pre>
 * time      2 * ceil(log2 n) * latency
 * messages  2 * (n - 1), for n nodes
 * </pre>
 */
public final class BinomialBarrier {
    private BinomialBarrier() {}

    public static void run(Port port) {
        BinomialTree tree = new BinomialTree(port, 0);
        for (int child : tree.children()) {
            port.receive(child, 0);
        }
        if (!tree.isRoot()) {
            port.send(tree.parent(), 0);
            port.receive(tree.parent(), 0);
        }
        BinomialBcast.forward(port, tree);
    }
}
