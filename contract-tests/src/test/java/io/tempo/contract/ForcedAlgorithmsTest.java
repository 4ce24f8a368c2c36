package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.ArraySpec;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Slice;
import io.tempo.Tempo;
import io.tempo.internal.settings.Algorithm;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs under several settings that together force every algorithm on real links, half of them over each kind of wire.
 */
class ForcedAlgorithmsTest {
    static Stream<Arguments> forcings() {
        return Stream.of(Setup.ROUGH_WIRE, Setup.THREE_JVMS)
                .flatMap(setup -> IntStream.range(0, 4).mapToObj(choice -> Arguments.of(setup, choice)));
    }

    @ParameterizedTest
    @MethodSource("forcings")
    void noAlgorithmChangesAnAnswer(Setup setup, int choice) {
        StringBuilder settings = new StringBuilder("tempo.collectives.segment-size = 1KiB\n");
        settings.append("tempo.cluster.link = " + (choice < 2 ? "direct" : "artery") + "\n");
        Algorithm.CHOICES.forEach((collective, choices) ->
                settings.append(Algorithm.SECTION + collective + " = " + choices.get(choice % choices.size()) + "\n"));
        try (Tempo tempo = setup.start(settings.toString())) {
            tempo.join(tempo.array(5, FamilyTest::movePieces));
            tempo.join(tempo.array(7, ForcedAlgorithmsTest::moveArrays));
            tempo.join(tempo.array(4, ForcedAlgorithmsTest::swapShortAndLong));
            if (choice % 2 == 1) {
                tempo.join(tempo.array(ArraySpec.of(7).roundRobin(), FamilyTest::joinLetters));
                tempo.join(tempo.array(ArraySpec.of(7).roundRobin(), ForcedAlgorithmsTest::moveArrays));
            }
        }
    }

    /** In one call, some nodes have little for each other, and others have enough to send in bulk. */
    private static void swapShortAndLong(Member self) {
        int[] lengths = {0, 3, 300, 5000};
        for (int shift = 0; shift < lengths.length; shift++) {
            List<int[]> pieces = new ArrayList<>();
            List<int[]> expected = new ArrayList<>();
            for (int other = 0; other < self.size(); other++) {
                int length = lengths[(self.index() * other + shift) % lengths.length];
                pieces.add(new SplittableRandom(10 * self.index() + other)
                        .ints(length)
                        .toArray());
                expected.add(new SplittableRandom(10 * other + self.index())
                        .ints(length)
                        .toArray());
            }
            assertThat(self.alltoall(pieces)).containsExactlyElementsOf(expected);

            List<int[]> targets =
                    expected.stream().map(piece -> new int[piece.length]).toList();
            self.alltoallInto(slices(pieces), slices(targets));
            assertThat(targets).containsExactlyElementsOf(expected);

            IntFunction<String> text = from -> from + "x".repeat(lengths[from]);
            assertThat(self.reduceScatter(Collections.nCopies(self.size(), text.apply(self.index())), String::concat))
                    .isEqualTo(SerialFold.of(0, self.size(), text, String::concat));
        }
    }

    private static List<Slice<int[]>> slices(List<int[]> arrays) {
        return arrays.stream().map(array -> Slice.of(array, 0, array.length)).toList();
    }

    private static void moveArrays(Member self) {
        BinaryOperator<double[]> add = (a, b) ->
                IntStream.range(0, a.length).mapToDouble(i -> a[i] + b[i]).toArray();
        for (int length : new int[] {0, 1, 127, 128, 129, 3000}) {
            IntFunction<double[]> valueOf =
                    index -> new SplittableRandom(index).doubles(length).toArray();
            double[] own = valueOf.apply(self.index());
            double[] sum = SerialFold.of(0, self.size(), valueOf, add);
            self.barrier();
            assertThat(self.bcast(4, own)).isEqualTo(valueOf.apply(4));
            assertThat(self.bcast(1, "x".repeat(length * self.index()))).hasSize(length);
            assertThat(self.allreduce(own, Op.sum())).isEqualTo(sum);
            assertThat(self.reduce(5, own, Op.sum())).isEqualTo(self.index() == 5 ? sum : null);
            assertThat(self.scan(own, Op.sum())).isEqualTo(SerialFold.of(0, self.index() + 1, valueOf, add));
            assertThat(self.reduceScatter(Collections.nCopies(self.size(), own), Op.sum()))
                    .isEqualTo(sum);
            self.bcastInPlace(6, own);
            assertThat(own).isEqualTo(valueOf.apply(6));
        }
    }
}
