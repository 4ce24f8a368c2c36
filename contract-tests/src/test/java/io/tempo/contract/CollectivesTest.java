package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.Body;
import io.tempo.ChareProxy;
import io.tempo.CollectiveMismatchException;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Message;
import io.tempo.Op;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectivesTest extends Contract {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5, 6, 7, 9, 12})
    @FewSeeds(oneIn = 50)
    void bcastReachesEveryoneFromEveryRootAtEveryLength(int size) {
        // The long arrays lie around two boundaries, counted in doubles: a block of shared work, and a frame of the
        // link.
        int[] lengths = {0, 1, size - 1, size + 1, 4095, 4096, 4097, 32_767, 32_768, 32_769};
        run(size, self -> {
            for (int root = 0; root < size; root++) {
                for (int length : lengths) {
                    double[] expected =
                            new SplittableRandom(root).doubles(length).toArray();
                    double[] copy = self.bcast(root, self.index() == root ? expected : null);
                    assertThat(copy).isNotSameAs(expected);
                    assertThat(Arrays.mismatch(copy, expected)).isEqualTo(-1);

                    double[] own = self.index() == root ? expected.clone() : new double[length];
                    self.bcastInPlace(root, own);
                    assertThat(Arrays.mismatch(own, expected)).isEqualTo(-1);
                }
            }
        });
    }

    @Test
    void eachMemberOwnsItsResult() {
        run(5, self -> {
            List<Integer> list = self.bcast(1, self.index() == 1 ? new ArrayList<>(List.of(1)) : null);
            int[] array = self.bcast(1, new int[] {self.index()});
            int[] input = {1};
            int[] sum = self.allreduce(input, Op.sum());
            int[] joined = self.allreduce(input, (a, b) -> {
                a[0] += b[0];
                b[0] = -1;
                return a;
            });
            list.add(self.index());
            array[0] += self.index();
            sum[0] += self.index();
            joined[0] += self.index();
            self.barrier();
            assertThat(list).containsExactly(1, self.index());
            assertThat(List.of(input[0], array[0], sum[0], joined[0]))
                    .containsExactly(1, 1 + self.index(), 5 + self.index(), 5 + self.index());
        });
    }

    @Test
    void nullIsAValueAndOnlyTheRootsIsRead() {
        run(4, self -> {
            assertThat(self.<Object>bcast(3, self.index() == 3 ? null : Thread.currentThread()))
                    .isNull();
            assertThat(self.<String>allreduce(self.index() == 2 ? "two" : null, (a, b) -> a == null ? b : a))
                    .isEqualTo("two");
        });
    }

    @Test
    void nobodyLeavesABarrierBeforeTheLastHasEntered() {
        for (int late = 0; late < 5; late++) {
            int lateIndex = late;
            List<Instant[]> times = tempo.compute(5, self -> {
                self.sleep(self.index() == lateIndex ? MOMENT : Duration.ZERO);
                Instant entered = Instant.now();
                self.barrier();
                return new Instant[] {entered, Instant.now()};
            });
            assertThat(times).allSatisfy(member -> assertThat(member[1]).isAfterOrEqualTo(times.get(lateIndex)[0]));
        }
    }

    @Test
    void aSumHasTheSameBitsWhateverTheTiming() {
        double[] terms = {1e16, 1, -1e16, 1};
        double expected = (terms[0] + terms[1]) + (terms[2] + terms[3]);
        run(4, self -> {
            Random random = new Random(self.index());
            for (int round = 0; round < 200; round++) {
                self.sleep(Duration.ofNanos(random.nextInt(200_000)));
                assertThat(self.allreduce(terms[self.index()], Op.<Double>sum()))
                        .isEqualTo(Double.valueOf(expected));
            }
        });
    }

    @Test
    void minAndMaxKeepANaNFromAnyIndex() {
        run(4, self -> {
            for (int at = 0; at < 4; at++) {
                List<Double> values = new ArrayList<>(List.of(2.0, 5.0, 8.0));
                values.add(at, Double.NaN);
                double own = values.get(self.index());
                assertThat(self.allreduce(own, Op.<Double>min())).isNaN();
                assertThat(self.allreduce(new float[] {(float) own}, Op.max())[0])
                        .isNaN();
            }
            double zero = self.index() == 2 ? -0.0 : 0.0;
            assertThat(self.allreduce(zero, Op.<Double>min()).toString()).isEqualTo("-0.0");
            assertThat(self.allreduce(-zero, Op.<Double>max()).toString()).isEqualTo("0.0");
        });
    }

    @Test
    void integersWrapAndKeepAllTheirBits() {
        run(2, self -> {
            for (int length : new int[] {1, 8, 100_000}) {
                int[] terms = new int[length];
                Arrays.fill(terms, self.index() == 0 ? Integer.MAX_VALUE : 1);
                assertThat(Arrays.stream(self.allreduce(terms, Op.sum()))
                                .filter(sum -> sum == Integer.MIN_VALUE)
                                .count())
                        .isEqualTo(length);
            }
            assertThat(self.allreduce((1L << 53) + self.index(), Op.<Long>max()))
                    .isEqualTo((1L << 53) + 1);
        });
    }

    @Test
    void noReceiveSeesACollectivesMessages() {
        run(6, self -> {
            for (int round = 0; round < 20; round++) {
                if (self.index() == 0) {
                    assertThat((Object) self.receive(Match.any())).isEqualTo("x");
                } else if (self.index() == 5) {
                    self.sleep(Duration.ofMillis(1));
                    self.send(0, TEXT, "x");
                }
                if (round % 2 == 0) {
                    self.barrier();
                } else {
                    self.reduce(0, 1, Op.sum());
                }
            }
            assertThat(self.probe(Match.any())).isFalse();
        });
    }

    @Test
    void reduceToSendsTheFoldFromMemberZero() {
        ChareProxy main = tempo.proxy();
        ArrayProxy array = tempo.array(
                7,
                self -> self.reduceTo(main, TEXT, "abcdefg".substring(self.index(), self.index() + 1), String::concat));
        assertThat(tempo.receiveMessage(TEXT)).isEqualTo(new Message<>(array.at(0), TEXT, "abcdefg"));
    }

    @Test
    void aWrongRootOrTypeIsRefusedAtTheCallAndSpoilsNothing() {
        run(3, self -> {
            List<Runnable> calls = List.of(
                    () -> self.bcast(3, 1),
                    () -> self.reduce(-1, 1, Op.sum()),
                    () -> self.allreduce("text", Op.sum()),
                    () -> self.allreduce(null, Op.max()),
                    () -> self.allreduce(1.0, Op.xor()),
                    () -> self.allreduce(true, Op.min()),
                    () -> self.allreduce(new byte[1], Op.sum()),
                    () -> self.allreduce(new Integer[] {1}, Op.sum()),
                    () -> self.allreduceInPlace(1, Op.sum()),
                    () -> self.bcastInPlace(0, new String[1]));
            if (self.index() == 1) {
                calls.forEach(call -> assertThatThrownBy(call::run).isInstanceOf(IllegalArgumentException.class));
            }
            assertThat(self.allreduce(1, Op.<Integer>sum())).isEqualTo(3);
        });
    }

    /** A call that most members make, a different call that one makes, and how the error describes each. */
    private record Mismatch(Body<Member> usual, String usualText, Body<Member> odd, String oddText) {}

    @Test
    @FewSeeds(oneIn = 10)
    void callsThatDifferFailTheCollectionAndNameBoth() {
        Body<Member> sum =
                self -> assertThat(self.allreduce(new double[3], Op.sum())).isNull();
        String sumText = "allreduce(double[3], Op.sum())";
        List<Mismatch> mismatches = List.of(
                new Mismatch(sum, sumText, self -> self.allreduce(new double[4], Op.sum()), "double[4]"),
                new Mismatch(sum, sumText, self -> self.allreduce(new long[3], Op.sum()), "long[3]"),
                new Mismatch(sum, sumText, self -> self.allreduce(new double[3], Op.max()), "Op.max()"),
                new Mismatch(sum, sumText, Member::barrier, "barrier()"),
                new Mismatch(self -> self.bcast(0, 1), "bcast(root 0)", self -> self.bcast(3, 1), "bcast(root 3)"),
                new Mismatch(
                        self -> self.reduce(0, 1, Op.sum()),
                        "reduce(root 0",
                        self -> self.reduce(3, 1, Op.sum()),
                        "reduce(root 3"),
                new Mismatch(
                        self -> self.bcastInPlace(1, new int[2]),
                        "int[2]",
                        self -> self.bcastInPlace(1, new int[1]),
                        "int[1]"));
        for (Mismatch mismatch : mismatches) {
            for (int index = 0; index < 4; index++) {
                int odd = index;
                assertThat(failureOf(4, self -> (self.index() == odd ? mismatch.odd : mismatch.usual).run(self))
                                .getCause())
                        .isInstanceOf(CollectiveMismatchException.class)
                        .hasMessageContainingAll(mismatch.usualText, mismatch.oddText, "member " + odd + " called");
            }
        }
    }
}
