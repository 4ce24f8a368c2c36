package io.tempo.internal.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.address.Key;
import io.tempo.internal.address.KeyRanges;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class OrderedFoldTest {
    private static Object bracket(Object left, Object right) {
        return "(" + left + " " + right + ")";
    }

    private static List<OrderedFold.Operand> operandsAt(long... positions) {
        return IntStream.range(0, positions.length)
                .mapToObj(at -> new OrderedFold.Operand(new Key(new byte[] {(byte) at}, positions[at]), "" + at))
                .sorted(Comparator.comparing(OrderedFold.Operand::key))
                .toList();
    }

    @Test
    void followsTheBitsOfThePositionsAndFoldsEqualOnesFromTheLeft() {
        assertThat(OrderedFold.all(operandsAt(-1, 0, 1, 2, 4, 4, 4), OrderedFoldTest::bracket))
                .isEqualTo("(0 (((1 2) 3) ((4 5) 6)))");
    }

    @Test
    void givesTheSameTreeWhereverTheBoundariesAre() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 2000; trial++) {
            int shift = random.nextInt(Long.SIZE);
            List<OrderedFold.Operand> all = operandsAt(random.longs(random.nextInt(1, 40))
                    .map(bits -> bits >> shift)
                    .toArray());
            long[] starts = LongStream.concat(
                            LongStream.of(Long.MIN_VALUE), random.longs(4).map(bits -> bits >> shift))
                    .sorted()
                    .distinct()
                    .toArray();
            KeyRanges ranges =
                    new KeyRanges(starts, IntStream.range(0, starts.length).toArray());
            List<OrderedFold.Operand> subtrees = new ArrayList<>();
            for (int node : ranges.nodes()) {
                List<OrderedFold.Operand> own = all.stream()
                        .filter(operand -> ranges.homeOf(operand.key().position()) == node)
                        .toList();
                subtrees.addAll(OrderedFold.within(ranges.rangeOf(node), own, OrderedFoldTest::bracket));
            }
            assertThat(OrderedFold.all(subtrees, OrderedFoldTest::bracket))
                    .as("trial %d", trial)
                    .isEqualTo(OrderedFold.all(all, OrderedFoldTest::bracket));
        }
    }

    @Test
    void aNodeCombinesNearlyAllOfItsResults() {
        List<OrderedFold.Operand> many = operandsAt(LongStream.range(3, 10_000).toArray());
        assertThat(OrderedFold.within(new KeyRanges.Range(3, 9_999), many, OrderedFoldTest::bracket))
                .hasSizeLessThanOrEqualTo(2 * 14);
    }
}
