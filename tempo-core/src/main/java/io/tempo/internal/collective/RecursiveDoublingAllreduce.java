package io.tempo.internal.collective;

import io.tempo.internal.codec.Codec;

/**
 * Allreduce by recursive doubling: in each round two nodes swap all that they have, and both combine it. It has the
 * fewest rounds, so it suits short values. Nodes beyond a power of two hand their part to a neighbour first, and get the
 * result from it at the end.
 *
 * <pre>
 * time      log2 p * (latency + s * bytes / bandwidth), and two more such rounds if n > p
 * messages  p * log2 p + 2 * (n - p)
 * </pre>
 *
 * There are n nodes, p is the largest power of two up to n, and a node sends s subtrees of the fold.
 */
final class RecursiveDoublingAllreduce {
    private static final int NEIGHBOUR_STEP = 0;

    private RecursiveDoublingAllreduce() {}

    /** Completes the fold on every node. */
    static void run(Port port, Codec codec, Fold fold) {
        int rank = port.rank();
        int players = Integer.highestOneBit(port.ranks());
        int pairs = port.ranks() - players;
        boolean isPaired = rank < 2 * pairs;
        if (isPaired && rank % 2 == 0) {
            port.send(rank + 1, NEIGHBOUR_STEP, fold.encode(codec));
            fold.subtrees().clear();
            fold.merge(Fold.decode(codec, port.receive(rank + 1, NEIGHBOUR_STEP)));
            return;
        }
        if (isPaired) {
            fold.merge(Fold.decode(codec, port.receive(rank - 1, NEIGHBOUR_STEP)));
        }
        int player = isPaired ? rank / 2 : rank - pairs;
        for (int distance = 1; distance < players; distance *= 2) {
            int opponent = player ^ distance;
            int partner = opponent < pairs ? 2 * opponent + 1 : opponent + pairs;
            port.send(partner, distance, fold.encode(codec));
            fold.merge(Fold.decode(codec, port.receive(partner, distance)));
        }
        if (isPaired) {
            port.send(rank - 1, NEIGHBOUR_STEP, fold.encode(codec));
        }
    }
}
