package io.tempo.internal.balance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionerTest {
    private static long time(long[] loads, int from, int to, int cores) {
        if (from == to) {
            return 0;
        }
        long[] own = Arrays.copyOfRange(loads, from, to);
        return cores == 0
                ? Long.MAX_VALUE
                : Math.max(
                        Math.ceilDiv(Arrays.stream(own).sum(), cores),
                        Arrays.stream(own).max().orElseThrow());
    }

    /** Tries every way to cut the members from {@code from} on. */
    private static long leastTime(long[] loads, int from, int[] cores, int node) {
        if (node == cores.length) {
            return from == loads.length ? 0 : Long.MAX_VALUE;
        }
        return IntStream.rangeClosed(from, loads.length)
                .mapToLong(to -> Math.max(time(loads, from, to, cores[node]), leastTime(loads, to, cores, node + 1)))
                .min()
                .orElseThrow();
    }

    @Test
    void noOtherRangesAreFaster() {
        Random random = new Random(3);
        for (int trial = 0; trial < 2000; trial++) {
            long[] loads = random.longs(1 + random.nextInt(9), 0, 1L << (1 + random.nextInt(10)))
                    .toArray();
            int[] cores = random.ints(1 + random.nextInt(4), 0, 4).toArray();
            cores[0]++;
            int[] nodes = IntStream.range(0, loads.length)
                    .map(Partitioner.best(loads, cores))
                    .toArray();

            assertThat(nodes).isSorted();
            long longest = 0;
            for (int node = 0, from = 0; node < cores.length; node++) {
                int to = from;
                while (to < nodes.length && nodes[to] == node) {
                    to++;
                }
                longest = Math.max(longest, time(loads, from, to, cores[node]));
                from = to;
            }
            assertThat(longest)
                    .as("%s on %s", Arrays.toString(loads), Arrays.toString(cores))
                    .isEqualTo(leastTime(loads, 0, cores, 0));
        }
    }
}
