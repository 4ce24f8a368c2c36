package io.tempo.internal.collective.algorithm;

import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.base.Fold;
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
    public static void run(Port port, Codec codec, Fold fold) {
        BinomialReduce.run(port, codec, 0, fold);
        if (port.rank() == 0) {
            BinomialBcast.run(port, 0, fold.encode(codec));
        } else {
            fold.subtrees().clear();
            fold.merge(Fold.decode(codec, BinomialBcast.run(port, 0, new byte[0][])));
        }
    }
}
