package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.ArraySpec;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tempo;
import io.tempo.internal.settings.Algorithm;
import java.util.Collections;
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
            if (choice % 2 == 1) {
                tempo.join(tempo.array(ArraySpec.of(7).roundRobin(), FamilyTest::joinLetters));
                tempo.join(tempo.array(ArraySpec.of(7).roundRobin(), ForcedAlgorithmsTest::moveArrays));
            }
        }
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
