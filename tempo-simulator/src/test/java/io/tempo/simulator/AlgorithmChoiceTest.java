package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Body;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tempo;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks the choice of algorithms against the simulator's predictions. scripts/Algorithms.java prints the whole table.
 */
class AlgorithmChoiceTest {
    @ParameterizedTest
    @CsvSource({"2, 1", "3, 4096", "8, 4096", "24, 1", "24, 32768", "64, 4096"})
    void theTableIsNearTheBestAllreduce(int nodes, int length) {
        Body<Member> call = self -> self.allreduceInPlace(new double[length], Op.sum());
        double best = Stream.of("recursive-doubling", "binomial", "recursive-halving", "pairwise")
                .mapToDouble(forced -> Prediction.micros(nodes, "allreduce = " + forced, call))
                .min()
                .orElseThrow();
        assertThat(Prediction.micros(nodes, "", call)).isLessThan(1.25 * best);
    }

    /** The default network takes 22 microseconds for a message, 2 of them on the link, and 0.8 nanoseconds a byte. */
    @ParameterizedTest
    @ValueSource(ints = {4, 32})
    void aPipelineBeatsTheTreeForALongValueAsTheirFormulasSay(int nodes) {
        int bytes = 2 << 20;
        int segment = 64 << 10;
        Body<Member> call = self -> self.bcastInPlace(0, new byte[bytes]);
        double tree = Prediction.micros(nodes, "bcast = binomial", call);
        double chain = Prediction.micros(nodes, "bcast = chain, segment-size = " + segment, call);

        assertThat(tree)
                .isCloseTo(Integer.numberOfTrailingZeros(nodes) * (22 + bytes * 0.0008), Percentage.withPercentage(10));
        assertThat(chain)
                .isCloseTo(
                        (nodes - 1) * 20 + (nodes - 2 + (double) bytes / segment) * (2 + segment * 0.0008),
                        Percentage.withPercentage(15));
        assertThat(Prediction.micros(nodes, "", call)).isLessThan(1.1 * chain).isLessThan(0.6 * tree);
    }

    /** It takes about 13 s of a core, and several times as long on a busy machine. */
    @Test
    @Timeout(value = 4, unit = TimeUnit.MINUTES)
    void aThousandNodesWithSixtyFourMembersEachAllreduce() {
        int size = 1024 * 64;
        try (Tempo tempo = SimulationTest.start(1024, "")) {
            assertThat(tempo.<Long>compute(size, self -> self.allreduce((long) self.index(), Op.sum())))
                    .containsOnly(size * (size - 1L) / 2);
        }
    }
}
