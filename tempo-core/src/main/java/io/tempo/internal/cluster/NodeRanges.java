package io.tempo.internal.cluster;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A set of nodes in the form in which it travels. Its size grows with the gaps in the set, and not with its nodes.
 *
 * @param bounds for each range, its first node and the one after its last
 */
@SuppressWarnings("ArrayRecordComponent")
record NodeRanges(int[] bounds) {
    static NodeRanges of(int[] nodes) {
        int[] sorted = Arrays.stream(nodes).sorted().toArray();
        IntStream.Builder bounds = IntStream.builder();
        for (int at = 0; at < sorted.length; at++) {
            if (at == 0 || sorted[at - 1] != sorted[at] - 1) {
                bounds.add(sorted[at]);
            }
            if (at == sorted.length - 1 || sorted[at + 1] != sorted[at] + 1) {
                bounds.add(sorted[at] + 1);
            }
        }
        return new NodeRanges(bounds.build().toArray());
    }

    int[] toArray() {
        return IntStream.range(0, bounds.length / 2)
                .flatMap(range -> IntStream.range(bounds[2 * range], bounds[2 * range + 1]))
                .toArray();
    }
}
