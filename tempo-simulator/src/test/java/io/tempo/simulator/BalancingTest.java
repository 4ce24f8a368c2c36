package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.tempo.ArraySpec;
import io.tempo.Computation;
import io.tempo.Member;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BalancingTest {
    @AutoClose
    private final Printed printed = new Printed();

    /** Returns how long the last of 100 steps took, in which each member declares its cost in microseconds. */
    private static Duration lastStep(String settings, ArraySpec spec, Computation<Member, Integer> cost) {
        try (Tempo tempo = Tempo.start(ConfigFactory.parseString(
                "tempo { transport = simulated, nodes = 2, simulation.report = false }\n" + settings))) {
            return tempo.compute(
                            spec,
                            Steps.<List<Duration>>of(100, self -> List.of(Duration.ZERO), (self, starts, step) -> {
                                        Duration start = self.now();
                                        self.declareWork(Duration.ofNanos(1000L * cost.run(self)));
                                        return List.of(starts.getLast(), start);
                                    })
                                    .finish((self, starts) -> starts.getLast().minus(starts.getFirst())))
                    .getFirst();
        }
    }

    private static int nineTenthsOnNodeZero(Member self) {
        return self.index() < 20 ? 4500 : 500;
    }

    @Test
    void nineTenthsOnOneOfTwoNodesComesToTheEvenTimeInOneMove() {
        assertThat(lastStep("", ArraySpec.of(40), BalancingTest::nineTenthsOnNodeZero))
                .isBetween(Duration.ofMillis(50), Duration.ofMillis(51));
        assertThat(printed.lines())
                .containsExactly(
                        "moving members 11 to 19 from node 0 to node 1 at step 18: node 0 computed for 90.00 ms a step and node 1 for 10.00 ms, and now none should need more than 50.50 ms");
    }

    @Test
    void aBalancedJobIsLeftAloneAndSoIsOneThatNoMoveCanHelp() {
        lastStep("", ArraySpec.of(40), self -> 2000 + 5 * self.index());
        lastStep("", ArraySpec.of(4), self -> self.index() == 0 ? 90_000 : 1000);
        lastStep("tempo.simulation.cores = 20", ArraySpec.of(40), self -> 10 * nineTenthsOnNodeZero(self));
        assertThat(printed.lines()).isEmpty();
    }

    @Test
    void membersLeaveASlowNode() {
        String slow = "tempo.simulation.faults = [{ kind = slow-node, node = 1, factor = 3, at = 0ms, for = 1h }]";
        // With 20 members on each node, a step takes 120 ms. With 30 and 10 it takes 60.
        assertThat(lastStep(slow, ArraySpec.of(40), self -> 2000))
                .isBetween(Duration.ofMillis(60), Duration.ofMillis(80));
        assertThat(printed.lines().getFirst()).contains("from node 1 to node 0", "120.00 ms");
    }

    @Test
    void aWishToStayPinsTheArray() {
        assertThat(lastStep("", ArraySpec.of(40), self -> {
                    self.moveTo(self.node());
                    return nineTenthsOnNodeZero(self);
                }))
                .isGreaterThanOrEqualTo(Duration.ofMillis(90));
    }

    @Test
    void aStateThatCannotBeCopiedEndsTheBalancingAndNotTheArray() {
        try (Tempo tempo = SimulationTest.start(2, "")) {
            Steps<StringJoiner, StringJoiner> steps =
                    Steps.of(40, self -> new StringJoiner(""), (self, marks, step) -> {
                        self.declareWork(Duration.ofNanos(1000L * nineTenthsOnNodeZero(self)));
                        return marks.add("x");
                    });
            assertThat(tempo.compute(40, steps.finish((self, marks) -> marks.length())))
                    .containsOnly(40);
        }
        assertThat(printed.lines()).singleElement().asString().contains("cannot be balanced", "StringJoiner");
    }

    @Test
    void waitingIsNoLoad() {
        lastStep("", ArraySpec.of(40), self -> {
            self.sleep(Duration.ofMillis(self.index() < 20 ? 100 : 0));
            return 1000;
        });
        assertThat(printed.lines()).isEmpty();
    }

    /** The heavy members slow down by this much once they are split between nodes, as if they sent each other much. */
    private static Computation<Member, Integer> losingBySplit(int millis) {
        return self -> {
            self.sleep(Duration.ofMillis(self.index() < 20 && self.node() == 1 ? millis : 0));
            return nineTenthsOnNodeZero(self);
        };
    }

    @Test
    void aMoveThatDidNotPayIsUndoneAndNotMadeAgainSoon() {
        assertThat(lastStep("", ArraySpec.of(40), losingBySplit(80)))
                .isBetween(Duration.ofMillis(90), Duration.ofMillis(91));
        assertThat(printed.lines())
                .satisfiesExactly(
                        move -> assertThat(move).startsWith("moving members 11 to 19 from node 0 to node 1"),
                        undo -> assertThat(undo)
                                .startsWith("moving members 11 to 19 from node 1 to node 0")
                                .contains("did not pay, since a step took 90.", "ms before it and 120."));
    }

    @Test
    void aMoveThatPaidLessThanExpectedStands() {
        assertThat(lastStep("", ArraySpec.of(40), losingBySplit(30))).isLessThan(Duration.ofMillis(75));
        assertThat(printed.lines()).hasSize(1);
    }

    @Test
    void aMoveThatWasUndoneBecauseTheWorkGrewIsMadeAgain() {
        assertThat(lastStep(
                        "",
                        ArraySpec.of(40),
                        self -> (self.now().toMillis() < 1620 ? 1 : 3) * nineTenthsOnNodeZero(self)))
                .isLessThan(Duration.ofMillis(155));
        assertThat(printed.lines()).hasSize(3);
    }

    @Test
    void anUndoneMoveIsTriedAgainEverMoreRarely() {
        lastStep("tempo.balance.period = 1ms", ArraySpec.of(40), losingBySplit(80));
        assertThat(printed.lines())
                .filteredOn(line -> !line.contains("did not pay"))
                .satisfiesExactly(
                        first -> assertThat(first).contains("at step 3:"),
                        second -> assertThat(second).contains("at step 38:"));
    }

    @Test
    void aProgramsOwnPlacementStandsAndBalancingCanBeTurnedOff() {
        assertThat(List.of(
                        lastStep(
                                "",
                                ArraySpec.of(40).placedBy(index -> index / 20),
                                BalancingTest::nineTenthsOnNodeZero),
                        lastStep("tempo.balance.period = 0", ArraySpec.of(40), BalancingTest::nineTenthsOnNodeZero)))
                .allSatisfy(step -> assertThat(step).isGreaterThan(Duration.ofMillis(85)));
    }
}
