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
        BinomialGather.run(port, 0, new byte[0][]);
        BinomialBcast.run(port, 0, new byte[0][]);
    }
}
