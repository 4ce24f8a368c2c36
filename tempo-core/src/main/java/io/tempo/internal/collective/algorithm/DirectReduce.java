package io.tempo.internal.collective.algorithm;

import io.tempo.internal.codec.Codec;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.Port;

/**
 * Reduction straight to the root, which applies the operator to what all nodes send.
 *
 * <pre>
 * time      latency + (n - 1) * (overhead + s * bytes / bandwidth), where a node sends s subtrees of the fold
 * messages  n - 1, for n nodes
 * </pre>
 */
public final class DirectReduce {
    private DirectReduce() {}

    /** Completes the fold at the root. */
    public static void run(Port port, Codec codec, int rootRank, Fold fold) {
        byte[][] nothing = {{}};
        for (byte[][] parts :
                DirectGather.run(port, rootRank, port.rank() == rootRank ? nothing : fold.encode(codec))) {
            fold.merge(Fold.decode(codec, parts));
        }
    }
}
