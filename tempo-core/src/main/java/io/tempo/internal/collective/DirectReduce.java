package io.tempo.internal.collective;

import io.tempo.internal.codec.Codec;

/**
 * Reduction straight to the root, which applies the operator to what all nodes send.
 *
 * <pre>
 * time      latency + (n - 1) * (overhead + s * bytes / bandwidth), where a node sends s subtrees of the fold
 * messages  n - 1, for n nodes
 * </pre>
 */
final class DirectReduce {
    private DirectReduce() {}

    /** Completes the fold at the root. */
    static void run(Port port, Codec codec, int rootRank, Fold fold) {
        byte[][] nothing = {{}};
        for (byte[][] parts :
                DirectGather.run(port, rootRank, port.rank() == rootRank ? nothing : fold.encode(codec))) {
            fold.merge(Fold.decode(codec, parts));
        }
    }
}
