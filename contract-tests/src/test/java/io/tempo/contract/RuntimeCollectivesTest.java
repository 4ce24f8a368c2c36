package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Layout;
import io.tempo.Op;
import io.tempo.Redistribution;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tempo's own collectives work whichever algorithms the program has forced, and whichever limits it has set. */
class RuntimeCollectivesTest {
    @ParameterizedTest
    @CsvSource({"ONE_JVM, pairwise", "ROUGH_WIRE, pairwise", "ROUGH_WIRE, recursive-halving", "ROUGH_WIRE, binomial"})
    void stepsSplitsAndRedistributionsRunUnderAnyForcedAllreduce(Setup setup, String algorithm) {
        try (Tempo tempo = setup.start("tempo.collectives { allgather = ring, allreduce = " + algorithm + " }")) {
            Steps<long[], long[]> steps = Steps.of(3, self -> new long[] {1}, (self, own, step) -> {
                long[] moved = new long[1];
                Redistribution.plan(Layout.block(6, 6), Layout.blockCyclic(6, 6, 1))
                        .run(self, own, moved);
                return self.split(self.index() % 2, 0).allreduce(moved, Op.sum());
            });
            assertThat(tempo.compute(6, steps))
                    .allSatisfy(sum -> assertThat(sum).containsExactly(3 * 3 * 3));
        }
    }

    @ParameterizedTest
    @CsvSource({"message-size = 1", "nesting-depth = 1"})
    void stepsAndSplitsRunUnderTheLeastLimits(String limit) {
        AtomicIntegerArray sizes = new AtomicIntegerArray(4);
        try (Tempo tempo = Setup.ONE_JVM.start("tempo.limits." + limit)) {
            tempo.join(tempo.array(4, Steps.<Integer>of(3, self -> 0, (self, own, step) -> {
                sizes.addAndGet(self.index(), self.split(self.index() % 2, 0).size());
                return own;
            })));
        }
        assertThat(sizes).containsExactly(6, 6, 6, 6);
    }
}
