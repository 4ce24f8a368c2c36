package io.tempo.internal.address;

import io.tempo.internal.codec.value.Immutable;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Says which node holds each member of a collection. */
public sealed interface Placement extends IntUnaryOperator, Immutable, Serializable {
    int size();

    int nodeOf(int index);

    @Override
    default int applyAsInt(int index) {
        return nodeOf(index);
    }

    /** Returns an index {@code end > index} such that all members in [index, end) are on the same node. */
    int runEnd(int index);

    /** Returns this placement for a job that has only the {@code living} nodes left, which are sorted. */
    default Placement avoidingAllBut(int[] living) {
        IntUnaryOperator blocks = new Blocks(size(), living.length);
        IntUnaryOperator nodeOfIndex = switch (this) {
            case Blocks unused -> index -> living[blocks.applyAsInt(index)];
            case RoundRobin unused -> index -> living[index % living.length];
            case Runs runs ->
                index -> Arrays.binarySearch(living, runs.nodeOf(index)) >= 0
                        ? runs.nodeOf(index)
                        : living[blocks.applyAsInt(index)];
        };
        return Runs.of(size(), Integer.MAX_VALUE, nodeOfIndex);
    }

    /** One range of members on each node. The first {@code size % nodes} nodes hold one more than the rest. */
    record Blocks(int size, int nodes) implements Placement {
        @Override
        public int nodeOf(int index) {
            int shortBlock = size / nodes;
            int longBlocks = size % nodes;
            return index < start(longBlocks) ? index / (shortBlock + 1) : (index - longBlocks) / shortBlock;
        }

        @Override
        public int runEnd(int index) {
            return start(nodeOf(index) + 1);
        }

        private int start(int node) {
            return node * (size / nodes) + Math.min(node, size % nodes);
        }
    }

    /** Member {@code i} is on node {@code i % nodes}. */
    record RoundRobin(int size, int nodes) implements Placement {
        @Override
        public int nodeOf(int index) {
            return index % nodes;
        }

        @Override
        public int runEnd(int index) {
            return nodes == 1 ? size : index + 1;
        }
    }

    /** Any placement, as runs of neighbours on one node. Nobody changes the arrays. */
    @SuppressWarnings("ArrayRecordComponent")
    record Runs(int size, int[] starts, int[] nodes) implements Placement {
        public static Runs of(int size, int nodeCount, IntUnaryOperator nodeOfIndex) {
            IntStream.Builder starts = IntStream.builder();
            IntStream.Builder nodes = IntStream.builder();
            int previous = -1;
            for (int index = 0; index < size; index++) {
                int node = nodeOfIndex.applyAsInt(index);
                if (node < 0 || node >= nodeCount) {
                    throw new IllegalArgumentException("The placement puts member " + index + " on node " + node
                            + ", but this job's nodes are 0 to " + (nodeCount - 1) + ".");
                }
                if (node != previous) {
                    starts.add(index);
                    nodes.add(node);
                    previous = node;
                }
            }
            return new Runs(size, starts.build().toArray(), nodes.build().toArray());
        }

        @Override
        public int nodeOf(int index) {
            return nodes[RankMap.runOf(starts, index)];
        }

        @Override
        public int runEnd(int index) {
            int next = RankMap.runOf(starts, index) + 1;
            return next < starts.length ? starts[next] : size;
        }
    }
}
