package io.tempo.internal.collective;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import io.tempo.Layout;
import io.tempo.Op;
import io.tempo.Slice;
import io.tempo.internal.address.Placement;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.collective.base.AlgorithmTable;
import io.tempo.internal.settings.Algorithm;
import io.tempo.internal.settings.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Forces each algorithm on many placements, against a serial oracle and against the message count in its header. */
class AlgorithmsTest {
    private static final int SEGMENT_ELEMENTS = 8;
    private static final int UNCOUNTED = -1;

    @SuppressWarnings("UnnecessaryLambda")
    private static final Op<String> BRACKETS = (a, b) -> "(" + a + " " + b + ")";

    static Stream<Arguments> everyAlgorithm() {
        return new TreeMap<>(Algorithm.CHOICES)
                .entrySet().stream()
                        .flatMap(entry ->
                                entry.getValue().stream().map(algorithm -> Arguments.of(entry.getKey(), algorithm)));
    }

    private static AlgorithmTable forcing(String settings) {
        return new AlgorithmTable(Settings.load(
                ConfigFactory.parseString("tempo.collectives {" + settings + "}"),
                AlgorithmsTest.class.getClassLoader()));
    }

    @ParameterizedTest(name = "{0} by {1}")
    @MethodSource("everyAlgorithm")
    void givesTheSerialAnswerWithTheStatedMessages(String collective, Algorithm algorithm) {
        AlgorithmTable table =
                forcing(collective + " = " + algorithm + ", segment-size = " + SEGMENT_ELEMENTS * Double.BYTES);
        SplittableRandom random = new SplittableRandom(1);
        for (int nodes = 1; nodes <= 13; nodes++) {
            int n = nodes;
            int size = nodes + random.nextInt(3 * nodes);
            List<Placement> placements = List.of(
                    new Placement.Blocks(nodes, nodes),
                    new Placement.Blocks(size, nodes),
                    new Placement.RoundRobin(size, nodes),
                    Placement.Runs.of(size, nodes, index -> random.nextInt(n)));
            for (Placement placement : placements) {
                if (!collective.equals("scan")
                        || algorithm == Algorithm.ALLGATHER
                        || new RankMap(placement).isOneRangeEach()) {
                    for (int length :
                            new int[] {0, 1, SEGMENT_ELEMENTS - 1, SEGMENT_ELEMENTS, SEGMENT_ELEMENTS + 1, 1000}) {
                        new Trial(placement, table, algorithm, random.nextInt(placement.size()), length)
                                .run(collective);
                    }
                }
            }
        }
    }

    private record Trial(Placement placement, AlgorithmTable table, Algorithm algorithm, int root, int length) {
        void run(String collective) {
            int size = placement.size();
            int n = new RankMap(placement).ranks();
            int rounds = 32 - Integer.numberOfLeadingZeros(n - 1);
            switch (collective) {
                case "barrier" ->
                    check(
                            (localRank, i) -> new Barrier(localRank, Barrier.BLOCKING),
                            i -> null,
                            algorithm == Algorithm.BINOMIAL ? 2 * (n - 1) : n * rounds);
                case "bcast" ->
                    check(
                            (localRank, i) -> new Bcast<>(localRank, i, "bcast", root, i == root ? reals(i) : null),
                            i -> reals(root),
                            (n - 1)
                                    * (algorithm == Algorithm.BINOMIAL
                                            ? 1
                                            : 1 + Math.ceilDiv(length, SEGMENT_ELEMENTS)));
                case "reduce" -> {
                    check(
                            (localRank, i) -> Reduction.toRoot(localRank, i, "reduce", root, "" + i, BRACKETS),
                            i -> i == root ? brackets(size) : null,
                            n - 1);
                    check(
                            (localRank, i) -> Reduction.toRoot(localRank, i, "reduce", root, reals(i), Op.sum()),
                            i -> i == root ? sum(size, 0) : null,
                            n - 1);
                }
                case "allreduce" -> allreduce(size, n);
                case "scan" ->
                    scan(size, algorithm == Algorithm.ALLGATHER ? n * rounds : n * rounds - ((1 << rounds) - 1));
                case "gather" ->
                    check(
                            (localRank, i) -> new Gather<>(localRank, i, root, piece(i, 0)),
                            i -> i == root ? each(from -> piece(from, 0)) : List.of(),
                            n - 1);
                case "scatter" ->
                    check(
                            (localRank, i) ->
                                    new Scatter<>(localRank, i, root, i == root ? each(to -> piece(0, to)) : null),
                            i -> piece(0, i),
                            n - 1);
                case "allgather" -> {
                    int messages = algorithm == Algorithm.RING ? n * (n - 1) : n * rounds;
                    check(
                            (localRank, i) -> new Allgather<>(localRank, piece(i, 0)),
                            i -> each(from -> piece(from, 0)),
                            messages);
                    allgatherInPlace(Layout.block(length, size), messages);
                    allgatherInPlace(Layout.blockCyclic(length, size, 3), messages);
                }
                case "alltoall" -> alltoall(size, n, rounds);
                case "reduce-scatter" -> reduceScatter(size, n, rounds);
                default -> throw new AssertionError("No trial for " + collective);
            }
        }

        /** The pieces for member 0 are long if {@code length} is 1,000. All others are so short that Bruck relays them. */
        private void alltoall(int size, int n, int rounds) {
            int messages = algorithm == Algorithm.BRUCK ? n * rounds + (length == 1000 ? n - 1 : 0) : n * (n - 1);
            BiFunction<Integer, Integer, String> text = (from, to) -> to == 0 && length == 1000
                    ? from + "x".repeat(1100)
                    : piece(from, to).substring(0, (from + to + length) % 4);
            check(
                    (localRank, i) -> new Alltoall<>(localRank, each(to -> text.apply(i, to))),
                    i -> each(from -> text.apply(from, i)),
                    messages);

            BiFunction<Integer, Integer, short[]> numbers = (from, to) -> {
                short[] piece = new short[to == 0 && length == 1000 ? length : (from + to + length) % 3];
                Arrays.fill(piece, (short) (100 * from + to));
                return piece;
            };
            List<List<short[]>> targets = each(to -> each(from -> new short[numbers.apply(from, to).length]));
            check(
                    (localRank, i) -> AlltoallInto.of(
                            localRank,
                            each(to -> whole(numbers.apply(i, to))),
                            each(from -> whole(targets.get(i).get(from)))),
                    i -> null,
                    messages);
            for (int to = 0; to < size; to++) {
                for (int from = 0; from < size; from++) {
                    assertThat(targets.get(to).get(from)).isEqualTo(numbers.apply(from, to));
                }
            }
        }

        private void reduceScatter(int size, int n, int rounds) {
            int p = Integer.highestOneBit(n);
            int messages = switch (algorithm) {
                case BRUCK -> n * rounds + (length == 1000 ? n * (n - 1) : 0);
                case RECURSIVE_HALVING -> p * Integer.numberOfTrailingZeros(p) + 2 * (n - p);
                default -> n * (n - 1);
            };
            // With more members on a node, Bruck relays some of these messages and not others.
            boolean hasKnownCount = algorithm != Algorithm.BRUCK || size == n;
            check(
                    (localRank, i) -> new ReduceScatter<>(localRank, i, each(to -> reals(i + to)), Op.sum()),
                    i -> sum(size, i),
                    hasKnownCount ? messages : UNCOUNTED);
            if (length == 0) {
                check(
                        (localRank, i) -> new ReduceScatter<>(localRank, i, each(to -> i + ">" + to), BRACKETS),
                        i -> fold(0, size, from -> from + ">" + i, BRACKETS),
                        hasKnownCount ? messages : UNCOUNTED);
            }
        }

        private void allgatherInPlace(Layout layout, int messages) {
            int[][] arrays = new int[layout.owners()][length];
            for (int element = 0; element < length; element++) {
                arrays[layout.ownerOf(element)][element] = element + 1;
            }
            check((localRank, i) -> new AllgatherInPlace(localRank, arrays[i], layout), i -> null, messages);
            assertThat(Arrays.asList(arrays))
                    .allSatisfy(array -> assertThat(array)
                            .isEqualTo(IntStream.rangeClosed(1, length).toArray()));
        }

        private void allreduce(int size, int n) {
            int p = Integer.highestOneBit(n);
            int log = Integer.numberOfTrailingZeros(p);
            int segments = IntStream.range(0, n)
                    .map(r -> Math.ceilDiv(length * (r + 1) / n - length * r / n, SEGMENT_ELEMENTS))
                    .sum();
            int messages = switch (algorithm) {
                case BINOMIAL -> 2 * (n - 1);
                case PAIRWISE -> 2 * (n - 1) * segments;
                case RECURSIVE_HALVING -> 2 * p * log + 2 * (n - p);
                default -> p * log + 2 * (n - p);
            };
            double[] sum = sum(size, 0);
            double[] max = fold(0, size, this::reals, elementwise(Math::max));
            check((localRank, i) -> Reduction.toAllInPlace(localRank, i, reals(i), Op.sum()), i -> sum, messages);
            check((localRank, i) -> Reduction.toAll(localRank, i, "allreduce", reals(i), Op.max()), i -> max, messages);
            if (algorithm == Algorithm.BINOMIAL || algorithm == Algorithm.RECURSIVE_DOUBLING) {
                check(
                        (localRank, i) -> Reduction.toAll(localRank, i, "allreduce", "" + i, BRACKETS),
                        i -> brackets(size),
                        messages);
            }
        }

        private void scan(int size, int messages) {
            check((localRank, i) -> new Scan<>(localRank, i, true, "" + i, BRACKETS), i -> brackets(i + 1), messages);
            check(
                    (localRank, i) -> new Scan<>(localRank, i, false, "" + i, BRACKETS),
                    i -> i == 0 ? null : brackets(i),
                    messages);
            if (length < 100 || size < 10) {
                check(
                        (localRank, i) -> new Scan<>(localRank, i, true, reals(i), Op.sum()),
                        i -> sum(i + 1, 0),
                        messages);
                check(
                        (localRank, i) -> new Scan<>(localRank, i, false, reals(i), Op.sum()),
                        i -> i == 0 ? null : sum(i, 0),
                        messages);
            }
        }

        private void check(SimulatedNodes.Part part, IntFunction<Object> expected, int messages) {
            SimulatedNodes nodes = new SimulatedNodes(placement, table);
            List<Object> results = nodes.run(part);
            for (int index = 0; index < results.size(); index++) {
                if (!Objects.deepEquals(results.get(index), expected.apply(index))) {
                    assertThat(results.get(index))
                            .as("member %d of %s", index, this)
                            .isEqualTo(expected.apply(index));
                    throw new AssertionError("Member " + index + " of " + this + " has other bits.");
                }
            }
            if (messages != UNCOUNTED) {
                assertThat(nodes.messages()).as("messages of %s", this).isEqualTo(messages);
            }
        }

        private <T> List<T> each(IntFunction<T> value) {
            return IntStream.range(0, placement.size()).mapToObj(value).toList();
        }

        private String piece(int from, int to) {
            return (from + ">" + to).repeat((from + to + length) % 4);
        }

        private double[] reals(int seed) {
            SplittableRandom random = new SplittableRandom(seed);
            double[] reals = new double[length];
            Arrays.setAll(reals, i -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(-20, 20)));
            return reals;
        }

        private double[] sum(int end, int shift) {
            return fold(0, end, index -> reals(index + shift), elementwise(Double::sum));
        }
    }

    private static Slice<short[]> whole(short[] array) {
        return Slice.of(array, 0, array.length);
    }

    private static BinaryOperator<double[]> elementwise(java.util.function.DoubleBinaryOperator op) {
        return (a, b) -> IntStream.range(0, a.length)
                .mapToDouble(i -> op.applyAsDouble(a[i], b[i]))
                .toArray();
    }

    private static String brackets(int end) {
        return fold(0, end, String::valueOf, BRACKETS);
    }

    private static <T> T fold(int lo, int hi, IntFunction<T> valueOf, BinaryOperator<T> op) {
        int mid = lo + Integer.highestOneBit(hi - lo - 1);
        return hi - lo == 1 ? valueOf.apply(lo) : op.apply(fold(lo, mid, valueOf, op), fold(mid, hi, valueOf, op));
    }

    @Test
    void anAlgorithmThatCannotApplyIsAnErrorThatNamesItsSetting() {
        Placement dealt = new Placement.RoundRobin(4, 2);
        assertThatThrownBy(() -> new SimulatedNodes(dealt, forcing("allreduce = pairwise"))
                        .run((localRank, i) -> Reduction.toAll(localRank, i, "allreduce", 1, Op.sum())))
                .hasMessageContainingAll(
                        "IllegalArgumentException", "tempo.collectives.allreduce", "pairwise", "allreduce(Integer");
        assertThatThrownBy(() -> new SimulatedNodes(dealt, forcing("scan = recursive-doubling"))
                        .run((localRank, i) -> new Scan<>(localRank, i, true, 1, Op.sum())))
                .hasMessageContainingAll("tempo.collectives.scan", "one range");
        assertThatThrownBy(() -> forcing("bcast = ring"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("tempo.collectives.bcast", "chain");
    }
}
