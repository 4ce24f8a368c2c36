package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArraySpec;
import io.tempo.ChareProxy;
import io.tempo.CollectiveMismatchException;
import io.tempo.ExactSum;
import io.tempo.LimitExceededException;
import io.tempo.Located;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Tag;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The gather family, the scans, the further operators, and the choices that an array offers. */
class FamilyTest extends Contract {
    private static final Tag<double[]> REALS = Tag.of("reals");

    @Test
    void lettersJoinInOrderThoughHighIndicesComeFirstOnAnyPlacement() {
        tempo.join(tempo.array(ArraySpec.of(7).roundRobin(), FamilyTest::joinLetters));
    }

    static void joinLetters(Member self) {
        String letters = "abcdefg";
        String own = letters.substring(self.index(), self.index() + 1);
        Op<String> join = String::concat;
        self.sleep(Duration.ofMillis(2L * (7 - self.index())));
        assertThat(self.node()).isEqualTo(self.index() % self.nodes());
        for (int root = 0; root < 7; root++) {
            assertThat(self.reduce(root, own, join)).isEqualTo(root == self.index() ? letters : null);
        }
        assertThat(self.scan(own, join)).isEqualTo(letters.substring(0, self.index() + 1));
        assertThat(self.exscan(own, "", join)).isEqualTo(letters.substring(0, self.index()));
    }

    @Test
    void aScanKeepsTheLeastOrGreatestSoFar() {
        List<Integer> values = List.of(9, 7, 8, 2, 6);
        assertThat(tempo.<Integer>compute(5, self -> self.scan(values.get(self.index()), Op.min())))
                .containsExactly(9, 7, 7, 2, 2);
        assertThat(tempo.<Integer>compute(5, self -> self.scan(-values.get(self.index()), Op.max())))
                .containsExactly(-9, -7, -7, -2, -2);
    }

    @Test
    void aScanWithAnOperatorThatChangesItsOperandsGivesEachMemberItsOwnPrefix() {
        run(6, self -> {
            Op<List<Integer>> append = (a, b) -> {
                a.addAll(b);
                b.clear();
                return a;
            };
            List<Integer> prefix = self.scan(new ArrayList<>(List.of(self.index())), append);
            assertThat(prefix)
                    .isEqualTo(IntStream.rangeClosed(0, self.index()).boxed().toList());
        });
    }

    @Test
    void piecesOfAnySizeArriveAsCopies() {
        run(5, FamilyTest::movePieces);
    }

    static void movePieces(Member self) {
        int size = self.size();
        List<Object> own = new ArrayList<>(Collections.nCopies(1000 * self.index(), "x"));
        List<List<Object>> all = self.allgather(own);
        assertThat(all)
                .extracting(List::size)
                .isEqualTo(
                        IntStream.range(0, size).mapToObj(index -> 1000 * index).toList());
        assertThat(all.get(self.index())).isEqualTo(own).isNotSameAs(own);

        List<int[]> gathered = self.gather(3, piece(self.index(), 0));
        assertThat(gathered).hasSize(self.index() == 3 ? size : 0);
        for (int from = 0; from < gathered.size(); from++) {
            assertThat(gathered.get(from)).isEqualTo(piece(from, 0));
        }
        List<int[]> pieces =
                IntStream.range(0, size).mapToObj(to -> piece(self.index(), to)).toList();
        assertThat(self.scatter(1, self.index() == 1 ? pieces : null))
                .isEqualTo(piece(1, self.index()))
                .isNotSameAs(pieces.get(self.index()));
        List<int[]> swapped = self.alltoall(pieces);
        for (int from = 0; from < size; from++) {
            assertThat(swapped.get(from)).isEqualTo(piece(from, self.index())).isNotSameAs(pieces.get(from));
        }
        assertThat(self.allgather((String) null)).hasSize(size).containsOnlyNulls();
    }

    private static int[] piece(int from, int to) {
        return IntStream.range(0, (from + to) % 3 * 100)
                .map(i -> i + 7 * from + to)
                .toArray();
    }

    @Test
    void eachMemberMayChangeItsOwnAllgatheredList() {
        run(4, self -> {
            List<Integer> all = self.allgather(self.index());
            all.removeIf(index -> index == self.index());
            all.sort(Comparator.reverseOrder());
            self.barrier();
            assertThat(all).hasSize(3).doesNotContain(self.index()).isSortedAccordingTo(Comparator.reverseOrder());
        });
    }

    @Test
    void aListOfTheWrongLengthIsRefusedAndShapesThatDifferAreNamed() {
        run(
                3,
                self -> assertThatThrownBy(() -> self.alltoall(List.of(1, 2)))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContainingAll("3 members", "got 2"));
        assertThat(failureOf(
                        3,
                        self -> self.reduceScatter(
                                List.of(new int[1], new int[self.index() == 2 ? 5 : 2], new int[3]), Op.sum())))
                .hasCauseInstanceOf(CollectiveMismatchException.class)
                .hasMessageContainingAll("int[5]", "int[2]", "member 2");
    }

    @Test
    void theLocationOfAnExtremeIsTheFirstAndAnExactSumIgnoresTheDivision() {
        double[] values = {1e16, 1, -1e16, 1, -1e16, 1e16};
        run(6, self -> {
            Located own = new Located(values[self.index()], self.index());
            assertThat(self.allreduce(own, Op.minLocation())).isEqualTo(new Located(-1e16, 2));
            assertThat(self.allreduce(own, Op.maxLocation())).isEqualTo(new Located(1e16, 0));
            assertThat(self.allreduce(self.index() == 3 ? new Located(Double.NaN, 3) : own, Op.minLocation())
                            .location())
                    .isEqualTo(3);
        });
        for (int size = 1; size <= 6; size++) {
            run(size, self -> {
                ExactSum own = new ExactSum();
                for (int i = self.index(); i < values.length; i += self.size()) {
                    own.add(values[i]);
                }
                assertThat(self.allreduce(own, Op.exactSum()).doubleValue()).isEqualTo(2.0);
            });
        }
    }

    @Test
    void aMessageThatDoesNotFitTheCallersArrayStaysInTheMailbox() {
        ChareProxy main = tempo.proxy();
        ChareProxy sender = tempo.spawn(far, self -> self.send(main, REALS, new double[] {1, 2, 3}));
        assertThatThrownBy(() -> tempo.receiveInto(REALS, new double[2]))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContainingAll("double[3]", "double[2]");
        assertThatThrownBy(() -> tempo.receiveInto(Tag.<int[]>of("reals"), new int[9]))
                .isInstanceOf(IllegalArgumentException.class);
        double[] own = {9, 9, 9, 9};
        assertThat(tempo.receiveInto(REALS.from(sender), own)).isEqualTo(3);
        assertThat(own).containsExactly(1, 2, 3, 9);
        assertThatThrownBy(() -> tempo.receiveInto(REALS.from(sender), own)).isInstanceOf(PeerFailedException.class);
    }

    @Test
    void anArrayTakesItsNameAndPlacementFromTheCaller() {
        int last = far;
        ArraySpec spec = ArraySpec.of(5).named("grid").placedBy(index -> index < 2 ? last : 0);
        assertThat(tempo.<String>compute(spec, self -> self.proxy() + " on " + self.allgather(self.node())))
                .endsWith("grid[4] on " + List.of(far, far, 0, 0, 0));
        assertThatThrownBy(() -> tempo.array(spec.placedBy(index -> 3), self -> {}))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("node 3");
    }
}
