package io.tempo.cli.report.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.cli.report.events.MoveEffect.Samples;
import io.tempo.cli.report.events.MoveEffect.Verdict;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MoveEffectTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            100 101 99  | 80 81 79    | 60  | HELPED
            100 101 99  | 80 81 79    | 61  | NOT_REPAID
            100 101 99  | 120 121 119 | 0   | HURT
            100 100 100 | 99 99 99    | 0   | NO_CHANGE
            50 100 150  | 40 80 120   | 0   | TOO_NOISY
            100 100 100 | 50 50       | 0   | TOO_FEW
            """)
    void aVerdictNeedsAChangeThatStandsOutFromTheNoise(String before, String after, long pauseNanos, Verdict verdict) {
        assertThat(MoveEffect.of(samples(before), samples(after), pauseNanos).verdict())
                .isEqualTo(verdict);
    }

    private static Samples samples(String times) {
        double[] nanos =
                Arrays.stream(times.split(" ")).mapToDouble(Double::parseDouble).toArray();
        return new Samples(nanos, nanos.length);
    }
}
