package io.tempo.samples.nas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.tempo.samples.support.Block;
import org.junit.jupiter.api.Test;

class CgSolverTest {
    @Test
    void findsThePublishedZetaInOnePlainThread() {
        CgMatrix matrix = new CgMatrix(CgProblem.S, new Block(0, CgProblem.S.order()));

        assertThat(CgSolver.serial(matrix).estimate(() -> {}).zeta()).isCloseTo(8.5971775078648, within(1e-12));
    }

    @Test
    void theCheckRefusesANearMissAndNaN() {
        assertThat(CgProblem.S.isSolvedBy(8.59717751)).isFalse();
        assertThat(CgProblem.S.isSolvedBy(Double.NaN)).isFalse();
    }
}
