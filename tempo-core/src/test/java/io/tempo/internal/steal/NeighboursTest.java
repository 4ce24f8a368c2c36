package io.tempo.internal.steal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NeighboursTest {
    @ParameterizedTest
    @CsvSource({"1, 0", "2, 1", "4, 1", "5, 2", "17, 3", "1024, 5"})
    void fewStealsReachEveryLiveNodeThroughFewNeighbours(int count, int digits) {
        int[] live = IntStream.range(0, count).map(rank -> 3 * rank).toArray();
        for (int start : new int[] {0, live[count - 1]}) {
            Set<Integer> reached = new HashSet<>(Set.of(start));
            for (int steal = 0; steal < digits; steal++) {
                for (int node : List.copyOf(reached)) {
                    List<Integer> neighbours = Neighbours.of(node, live);
                    assertThat(neighbours).hasSizeLessThanOrEqualTo(3 * digits).doesNotContain(node);
                    reached.addAll(neighbours);
                }
            }
            assertThat(reached).isEqualTo(Set.copyOf(Arrays.stream(live).boxed().toList()));
        }
    }
}
