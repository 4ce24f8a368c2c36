package io.tempo.internal.collective;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.tempo.internal.address.Placement;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.settings.Settings;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Splits among many nodes, against a serial oracle. */
class SplitTest {
    private record Team(List<Integer> members, long context) {}

    private static int keyOf(int index) {
        return -(index % 5);
    }

    /** Returns the number of messages. */
    private static int check(Placement placement, String allgather, IntUnaryOperator colorOf) {
        SimulatedNodes nodes = new SimulatedNodes(
                placement,
                new AlgorithmTable(Settings.load(
                        ConfigFactory.parseString("tempo.collectives.allgather = " + allgather),
                        SplitTest.class.getClassLoader())));
        List<Object> places = nodes.run((localRank, index) -> new Split<>(
                localRank,
                index,
                colorOf.applyAsInt(index),
                keyOf(index),
                1000L + index,
                (members, context) -> new Team(Arrays.stream(members).boxed().toList(), context)));
        Map<Integer, List<Integer>> teams = IntStream.range(0, placement.size())
                .boxed()
                .sorted(Comparator.comparingInt(SplitTest::keyOf))
                .collect(Collectors.groupingBy(colorOf::applyAsInt));
        for (List<Integer> team : teams.values()) {
            for (int index = 0; index < team.size(); index++) {
                assertThat(places.get(team.get(index)))
                        .isEqualTo(new Split.Place<>(new Team(team, 1000L + team.getFirst()), index));
            }
        }
        return nodes.messages();
    }

    @ParameterizedTest
    @CsvSource({"1, 9, auto", "3, 10, auto", "2, 2051, auto", "7, 2051, ring", "40, 2051, auto", "40, 2051, ring"})
    void eachMemberFindsItsTeamHoweverTheColorsLie(int nodes, int size, String allgather) {
        List<IntUnaryOperator> colorings = List.of(
                index -> index / 2,
                index -> -index / 100,
                index -> index % 30,
                index -> index == 0 ? Integer.MAX_VALUE : index == size - 1 ? Integer.MIN_VALUE : index / 7,
                index -> new SplittableRandom(index).nextInt(100));
        for (IntUnaryOperator colorOf : colorings) {
            check(new Placement.Blocks(size, nodes), allgather, colorOf);
            check(new Placement.RoundRobin(size, nodes), allgather, colorOf);
        }
    }

    @Test
    void afterTheRangesOnlyNodesThatMayShareATeamTalk() {
        Placement placement = new Placement.Blocks(64 * 33, 64);
        int allgather = 64 * 6;
        assertThat(check(placement, "auto", index -> index / 33)).isEqualTo(allgather);
        assertThat(check(placement, "auto", index -> index / 2)).isEqualTo(allgather + 64);
        assertThat(check(placement, "auto", index -> index % 33)).isEqualTo(2 * allgather);
    }

    @Test
    void theMostOverlapsAreThoseOfTheWorstRank() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 200; trial++) {
            int[] lowest = random.ints(1 + trial % 12, -10, 10).toArray();
            ColorRanges ranges = new ColorRanges(
                    lowest,
                    Arrays.stream(lowest).map(low -> low + random.nextInt(4)).toArray());
            assertThat(ranges.mostOverlapping())
                    .isEqualTo(IntStream.range(0, lowest.length)
                            .map(rank -> ranges.overlapping(rank).length)
                            .max()
                            .orElseThrow());
        }
    }
}
