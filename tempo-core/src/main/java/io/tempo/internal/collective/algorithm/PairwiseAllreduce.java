package io.tempo.internal.collective.algorithm;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.collective.base.ArraySteps;
import io.tempo.internal.collective.base.Fold;
import io.tempo.internal.collective.base.Port;
import java.lang.reflect.Array;

/**
 * Allreduce of a long array as a reduce-scatter and then an allgather, both with direct messages between all nodes.
 * Each node reduces one block of the elements, a segment at a time. The work is split by element and not by member, so
 * the order of the fold does not change.
 *
 * <pre>
 * time      2 * latency + (s + 1) * bytes * (n - 1) / n / bandwidth, where a node sends s subtrees of the fold
 * messages  2 * (n - 1) * k, for n nodes whose blocks have k segments in all
 * </pre>
 *
 * With many nodes the blocks get short: see {@link RecursiveHalvingAllreduce}.
 */
public final class PairwiseAllreduce {
    /** How many segments a node sends ahead of the one that it folds. More would only fill the others' memory. */
    private static final int LEAD = 2;

    private final Port port;
    private final Fold fold;
    private final Object result;
    private final ArraySteps arrays;
    private final int segmentElements;

    private PairwiseAllreduce(ArraySteps arrays, Fold fold, int segmentBytes, Object result) {
        this.port = arrays.port();
        this.arrays = arrays;
        this.fold = fold;
        this.result = result;
        this.segmentElements =
                segmentBytes / requireNonNull(PrimitiveArray.of(result)).elementBytes();
    }

    /** Writes the whole fold to {@code result}, which may be one of the fold's own arrays. */
    public static void run(ArraySteps arrays, Fold fold, int segmentBytes, Object result) {
        PairwiseAllreduce run = new PairwiseAllreduce(arrays, fold, segmentBytes, result);
        int segments = Math.ceilDiv(Math.ceilDiv(Array.getLength(result), run.port.ranks()), run.segmentElements);
        for (int round = 0; round < segments + 2 * LEAD; round++) {
            run.sendOperands(round);
            run.foldAndShare(round - LEAD);
            run.receiveResults(round - 2 * LEAD);
        }
    }

    private int blockStart(int rank) {
        return (int) ((long) Array.getLength(result) * rank / port.ranks());
    }

    /** Returns where a segment starts, clamped to the rank's block. So a segment outside the block is empty. */
    private int start(int rank, int segment) {
        return Math.clamp(blockStart(rank) + (long) segment * segmentElements, blockStart(rank), blockStart(rank + 1));
    }

    private int other(int distance) {
        return (port.rank() + distance) % port.ranks();
    }

    private void sendOperands(int segment) {
        for (int distance = 1; distance < port.ranks(); distance++) {
            int rank = other(distance);
            int from = start(rank, segment);
            int to = start(rank, segment + 1);
            if (from < to) {
                arrays.send(rank, 2 * segment, fold, from, to);
                // Only now, since the result may be one of the operands.
                port.post(rank, 2 * segment + 1, Region.ofRange(result, from, to - from));
            }
        }
    }

    private void foldAndShare(int segment) {
        int from = start(port.rank(), segment);
        int to = start(port.rank(), segment + 1);
        if (from == to) {
            return;
        }
        Fold slice = arrays.slice(fold, from, to);
        for (int distance = 1; distance < port.ranks(); distance++) {
            slice.merge(arrays.receive(other(distance), 2 * segment));
        }
        System.arraycopy(requireNonNull(slice.result()), 0, result, from, to - from);
        arrays.recycle();
        for (int distance = 1; distance < port.ranks(); distance++) {
            port.sendArray(other(distance), 2 * segment + 1, Region.ofRange(result, from, to - from));
        }
    }

    private void receiveResults(int segment) {
        for (int distance = 1; distance < port.ranks(); distance++) {
            int rank = other(distance);
            int count = start(rank, segment + 1) - start(rank, segment);
            if (count > 0) {
                arrays.receiveInto(rank, 2 * segment + 1, Region.ofRange(result, start(rank, segment), count));
            }
        }
    }
}
