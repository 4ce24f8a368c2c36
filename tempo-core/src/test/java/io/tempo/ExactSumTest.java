package io.tempo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ExactSumTest {
    @Test
    void isTheNearestDoubleToTheTrueSumHoweverTheNumbersAreDivided() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 500; trial++) {
            int centre = random.nextInt(-1100, 1000);
            int spread = 1 + random.nextInt(random.nextBoolean() ? 5 : 200);
            BigDecimal truth = BigDecimal.ZERO;
            ExactSum[] parts = {new ExactSum(), new ExactSum(), new ExactSum()};
            for (int count = random.nextInt(30); count > 0; count--) {
                double value = Math.scalb(random.nextDouble(-1, 1), Math.min(1023, centre + random.nextInt(spread)));
                truth = truth.add(new BigDecimal(value));
                parts[random.nextInt(parts.length)].add(value);
            }
            ExactSum whole = Op.exactSum().apply(parts[2], Op.exactSum().apply(parts[0], parts[1]));
            assertThat(whole.doubleValue()).isEqualTo(Double.parseDouble(truth.toString()));
        }
    }

    @Test
    void roundsOnceAndOverflowsOnlyAtTheEnd() {
        assertThat(ExactSum.of(1e16, 1, -1e16, 1).doubleValue()).isEqualTo(2.0);
        assertThat(ExactSum.of(1, 0x1p-53).doubleValue()).isEqualTo(1.0);
        assertThat(ExactSum.of(1, 0x1p-53, Double.MIN_VALUE).doubleValue()).isEqualTo(Math.nextUp(1.0));
        assertThat(ExactSum.of(Double.MAX_VALUE, Double.MAX_VALUE, -Double.MAX_VALUE)
                        .doubleValue())
                .isEqualTo(Double.MAX_VALUE);
        assertThat(ExactSum.of(Double.MAX_VALUE, Double.MAX_VALUE).doubleValue())
                .isEqualTo(Double.POSITIVE_INFINITY);
        assertThat(ExactSum.of(1, Double.NEGATIVE_INFINITY).doubleValue()).isEqualTo(Double.NEGATIVE_INFINITY);
        assertThat(ExactSum.of(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY)
                        .doubleValue())
                .isNaN();
    }

    @Test
    void arraysAreAddedElementByElementAndMustHaveOneLength() {
        ExactSum[] partial = Op.exactSums().apply(ExactSum.ofEach(1e16, 0.5), ExactSum.ofEach(1, 1e300));
        assertThat(ExactSum.doubleValues(Op.exactSums().apply(partial, ExactSum.ofEach(-1e16, -1e300))))
                .containsExactly(1, 0.5);
        assertThatThrownBy(() -> Op.exactSums().apply(partial, ExactSum.ofEach(1)))
                .isInstanceOf(CollectiveMismatchException.class)
                .hasMessageContaining("2 and 1 sums");
    }
}
