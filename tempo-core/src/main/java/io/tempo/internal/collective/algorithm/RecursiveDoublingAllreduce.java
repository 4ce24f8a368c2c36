package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.FoldSteps;
import io.tempo.internal.collective.base.Port;

/**
 * Allreduce by recursive doubling: in each round two nodes swap all that they have, and both combine it. It has the
 * fewest rounds, so it suits short values. Nodes beyond a power of two hand their part to a neighbour first, and get
 * the result from it at the end.
 *
 * <pre>
 * time      log2 p * (latency + s * bytes / bandwidth), and two more such rounds if n > p
 * messages  p * log2 p + 2 * (n - p)
 * </pre>
 *
 * There are n nodes, p is the largest power of two up to n, and a node sends s subtrees of the fold.
 */
public final class RecursiveDoublingAllreduce {
    private static final int NEIGHBOUR_STEP = 0;

    private RecursiveDoublingAllreduce() {}

    /** Completes the fold on every node. */
    public static void run(Port port, FoldSteps steps, Fold fold) {
        int rank = port.rank();
        PowerOfTwoRanks powerOfTwo = new PowerOfTwoRanks(port);
        if (powerOfTwo.isIdle()) {
            steps.send(rank + 1, NEIGHBOUR_STEP, fold);
            fold.subtrees().clear();
            fold.merge(steps.receive(rank + 1, NEIGHBOUR_STEP));
            return;
        }
        if (powerOfTwo.actsForTwo()) {
            fold.merge(steps.receive(rank - 1, NEIGHBOUR_STEP));
        }
        for (int distance = 1; distance < powerOfTwo.participants(); distance *= 2) {
            int partner = powerOfTwo.partner(distance);
            steps.send(partner, distance, fold);
            fold.merge(steps.receive(partner, distance));
        }
        if (powerOfTwo.actsForTwo()) {
            steps.send(rank - 1, NEIGHBOUR_STEP, fold);
        }
    }
}
