package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.CollectiveMismatchException;
import io.tempo.Layout;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Slice;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The collectives on slices, arrays of arrays and layouts. Each is tried short and long. */
class BulkCollectivesTest extends Contract {
    private static final int MEMBERS = 5;
    private static final int[] LENGTHS = {0, 3, 700};

    /** Values whose sum depends on the order of adding. */
    private static double element(int member, int at) {
        return Math.pow(10, 4 * member) / (at + 3);
    }

    private static double sum(int at) {
        return (element(0, at) + element(1, at)) + (element(2, at) + element(3, at)) + element(4, at);
    }

    private static double[][] grid(int rows, IntToDoubleFunction element) {
        return IntStream.range(0, rows)
                .mapToObj(row -> new double[] {element.applyAsDouble(2 * row), element.applyAsDouble(2 * row + 1)})
                .toArray(double[][]::new);
    }

    private void onBothPlacements(Body<Member> body) {
        tempo.join(tempo.array(MEMBERS, body));
        tempo.join(tempo.array(ArraySpec.of(MEMBERS).roundRobin(), body));
    }

    @Test
    void theInPlaceCallsChangeOnlyTheirSlice() {
        onBothPlacements(self -> {
            for (int length : LENGTHS) {
                double[] array = IntStream.range(0, 3 * length + 2)
                        .mapToDouble(at -> element(self.index(), at))
                        .toArray();
                self.allreduceInPlace(Slice.strided(array, 0, length, 1, 3), Op.sum());
                self.bcastInPlace(3, Slice.strided(array, 1, length, 1, 3));
                assertThat(array)
                        .isEqualTo(IntStream.range(0, array.length)
                                .mapToDouble(at -> at >= 3 * length || at % 3 == 2
                                        ? element(self.index(), at)
                                        : at % 3 == 0 ? sum(at) : element(3, at))
                                .toArray());
            }
        });
    }

    @Test
    void anOperatorOfTheProgramGetsASliceAsAPlainArray() {
        run(MEMBERS, self -> {
            int[] array = {-1, self.index(), -1};
            Op<Object> digits = (left, right) -> new int[] {Math.max(((int[]) left)[0], ((int[]) right)[0])};
            self.allreduceInPlace(Slice.of(array, 1, 1), digits);
            assertThat(array).containsExactly(-1, MEMBERS - 1, -1);
        });
    }

    @Test
    void arraysOfArraysAreReducedElementByElement() {
        onBothPlacements(self -> {
            for (int rows : LENGTHS) {
                double[][] own = grid(rows, at -> element(self.index(), at));
                double[][] sums = grid(rows, BulkCollectivesTest::sum);
                assertThat(self.allreduce(own, Op.sum())).isDeepEqualTo(sums);
                assertThat(self.allreduceAsync(own, Op.sum()).await()).isDeepEqualTo(sums);
                assertThat(Arrays.deepEquals(self.reduce(2, own, Op.sum()), self.index() == 2 ? sums : null))
                        .isTrue();
                assertThat(self.reduceScatter(Collections.nCopies(MEMBERS, own), Op.<double[][]>sum()))
                        .isDeepEqualTo(sums);
                assertThat(self.scan(own, Op.min())).isDeepEqualTo(grid(rows, at -> element(0, at)));
                assertThat(own).isDeepEqualTo(grid(rows, at -> element(self.index(), at)));

                double[][] copy = grid(rows, at -> element(self.index(), at));
                self.bcastInPlace(4, copy);
                assertThat(copy).isDeepEqualTo(grid(rows, at -> element(4, at)));
                self.allreduceInPlace(own, Op.sum());
                assertThat(own).isDeepEqualTo(sums);
            }
            int[] row = {1};
            assertThat(self.scan(new int[][] {row, row}, Op.sum())[1]).containsExactly(self.index() + 1);
            assertThatThrownBy(() -> self.allreduce(new int[][] {{1}, {}}, Op.sum()))
                    .isInstanceOf(IllegalArgumentException.class);
        });
    }

    @Test
    void arraysOfArraysMustHaveOneShape() {
        assertThat(failureOf(
                        MEMBERS,
                        self -> self.allreduceInPlace(self.index() == 4 ? new int[2][3] : new int[3][2], Op.sum())))
                .hasCauseInstanceOf(CollectiveMismatchException.class)
                .hasMessageContainingAll("int[2][3]", "int[3][2]");
    }

    @Test
    void allgatherInPlaceCompletesTheArrayUnderEveryLayout() {
        onBothPlacements(self -> {
            for (Layout layout : List.of(
                    Layout.block(3, MEMBERS),
                    Layout.block(3001, MEMBERS),
                    Layout.blockCyclic(2999, MEMBERS, 7),
                    Layout.counts(0, 900, 1, 0, 2))) {
                long[] array = LongStream.range(0, layout.length())
                        .map(at -> layout.ownerOf(at) == self.index() ? at : -1)
                        .toArray();
                self.allgatherInPlace(array, layout);
                assertThat(array).isEqualTo(LongStream.range(0, layout.length()).toArray());
            }
            assertThatThrownBy(() -> self.allgatherInPlace(new long[4], Layout.block(5, MEMBERS)))
                    .isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> self.allgatherInPlace(new long[4], Layout.block(4, 2)))
                    .isInstanceOf(IllegalArgumentException.class);
        });
    }

    @Test
    void allgatherInPlaceNeedsEqualLayouts() {
        assertThat(failureOf(
                        MEMBERS,
                        self -> self.allgatherInPlace(
                                new int[10], Layout.blockCyclic(10, MEMBERS, self.index() == 4 ? 1 : 2))))
                .hasCauseInstanceOf(CollectiveMismatchException.class);
    }

    private static <A> List<Slice<A>> slices(IntFunction<Slice<A>> forMember) {
        return IntStream.range(0, MEMBERS).mapToObj(forMember).toList();
    }

    @Test
    void alltoallIntoTransposesAMatrixEvenWithinOneArray() {
        onBothPlacements(self -> {
            for (int length : LENGTHS) {
                int[] array = IntStream.range(0, MEMBERS * length)
                        .map(at -> 10 * at + self.index())
                        .toArray();
                int[] expected = IntStream.range(0, array.length)
                        .map(at -> 10 * (self.index() * length + at / MEMBERS) + at % MEMBERS)
                        .toArray();
                for (int[] into : List.of(new int[array.length], array)) {
                    self.alltoallInto(
                            slices(to -> Slice.of(array, to * length, length)),
                            slices(from -> Slice.strided(into, Math.min(from, into.length), length, 1, MEMBERS)));
                    assertThat(into).isEqualTo(expected);
                }
            }
        });
    }

    @Test
    void alltoallTakesPiecesOfAnyLength() {
        onBothPlacements(self -> {
            IntBinaryOperator length = (from, to) -> (from + 2 * to) % 3 * 400;
            List<double[]> pieces = IntStream.range(0, MEMBERS)
                    .mapToObj(to -> IntStream.range(0, length.applyAsInt(self.index(), to))
                            .mapToDouble(at -> element(self.index(), at + to))
                            .toArray())
                    .toList();
            List<double[]> into = IntStream.range(0, MEMBERS)
                    .mapToObj(from -> new double[length.applyAsInt(from, self.index())])
                    .toList();
            self.alltoallInto(
                    slices(to -> Slice.of(pieces.get(to), 0, pieces.get(to).length)),
                    slices(from -> Slice.of(into.get(from), 0, into.get(from).length)));
            List<double[]> fresh = self.alltoall(pieces);
            for (int member = 0; member < MEMBERS; member++) {
                int from = member;
                double[] expected = IntStream.range(0, length.applyAsInt(from, self.index()))
                        .mapToDouble(at -> element(from, at + self.index()))
                        .toArray();
                assertThat(into.get(from)).isEqualTo(expected);
                assertThat(fresh.get(from)).isEqualTo(expected);
            }
        });
    }

    @Test
    void alltoallIntoNamesTheTwoSlicesThatDiffer() {
        assertThat(failureOf(
                        MEMBERS,
                        self -> self.alltoallInto(
                                slices(to -> Slice.of(new int[3], 0, self.index() == 4 && to == 0 ? 3 : 2)),
                                slices(from -> Slice.of(new int[2], 0, 2)))))
                .hasCauseInstanceOf(CollectiveMismatchException.class)
                .hasMessageContaining("member 4 sends 3 elements to member 0, whose slice for them has 2");
    }
}
