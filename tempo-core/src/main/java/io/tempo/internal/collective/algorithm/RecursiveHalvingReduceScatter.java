package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.LocalRank;
import io.tempo.internal.collective.base.Port;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Reduce-scatter by recursive halving: in each round a node gives half of its partial results to a partner, and folds
 * the partner's into the other half. The nearest ranks exchange first, so that their subtrees can combine.
 *
 * <pre>
 * time      log2 p * latency + s * a node's bytes / bandwidth, and two more rounds if n > p
 * messages  p * log2 p + 2 * (n - p)
 * </pre>
 *
 * There are n nodes, p is the largest power of two up to n, and a node sends s subtrees of each fold.
 */
public final class RecursiveHalvingReduceScatter {
    private static final int NEIGHBOUR_STEP = 0;

    private RecursiveHalvingReduceScatter() {}

    /** Completes the folds of this node's members. */
    public static void run(Port port, LocalRank localRank, MemberFolds folds) {
        PowerOfTwoRanks powerOfTwo = new PowerOfTwoRanks(port);
        int[] held = IntStream.range(0, localRank.rankMap().size()).toArray();
        if (powerOfTwo.isIdle()) {
            port.send(port.rank() + 1, NEIGHBOUR_STEP, folds.take(held));
            folds.merge(localRank.rankMap().members(port.rank()), port.receive(port.rank() + 1, NEIGHBOUR_STEP));
            return;
        }
        if (powerOfTwo.actsForTwo()) {
            folds.merge(held, port.receive(port.rank() - 1, NEIGHBOUR_STEP));
        }
        for (int distance = 1; distance < powerOfTwo.participants(); distance *= 2) {
            int bit = distance;
            IntPredicate isKept = member ->
                    ((powerOfTwo.participantFor(localRank.rankMap().rankOf(member)) ^ powerOfTwo.participant()) & bit)
                            == 0;
            int partner = powerOfTwo.partner(distance);
            port.send(
                    partner,
                    distance,
                    folds.take(Arrays.stream(held).filter(isKept.negate()).toArray()));
            held = Arrays.stream(held).filter(isKept).toArray();
            folds.merge(held, port.receive(partner, distance));
        }
        if (powerOfTwo.actsForTwo()) {
            port.send(
                    port.rank() - 1,
                    NEIGHBOUR_STEP,
                    folds.take(localRank.rankMap().members(port.rank() - 1)));
        }
    }
}
