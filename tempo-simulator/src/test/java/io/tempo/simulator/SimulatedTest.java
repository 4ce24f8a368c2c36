package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Op;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

class SimulatedTest {
    private static final Tag<String> ORDER = Tag.of("order");
    private static final Tag<Boolean> GO = Tag.of("go");

    /**
     * A program with a race: nothing makes member 0's "open" reach member 2 before the "write" that it causes by way of
     * member 1.
     */
    private static void openThenWrite(Tempo tempo) {
        tempo.join(tempo.array(3, self -> {
            switch (self.index()) {
                case 0 -> {
                    self.send(2, ORDER, "open");
                    self.send(1, GO, true);
                }
                case 1 -> {
                    self.receive(GO);
                    self.send(2, ORDER, "write");
                }
                default ->
                    assertThat(List.of(self.receive(ORDER), self.receive(ORDER)))
                            .containsExactly("open", "write");
            }
        }));
    }

    /** A test with a planted race. Only the tests below run it. */
    static class Planted {
        @Simulated
        void racy(Tempo tempo) {
            openThenWrite(tempo);
        }
    }

    private static Events runPlanted() {
        return EngineTestKit.engine("junit-jupiter")
                .selectors(selectClass(Planted.class))
                .execute()
                .testEvents();
    }

    private static String onlyFailureIn(Events events) {
        assertThat(events.failed().count()).isOne();
        return events.failed()
                .list()
                .getFirst()
                .getRequiredPayload(TestExecutionResult.class)
                .getThrowable()
                .orElseThrow()
                .getMessage();
    }

    @Test
    void itFindsARaceThatOrdinaryRunsMissAndItsSeedReplaysIt() {
        try (Tempo tempo = Tempo.start()) {
            IntStream.range(0, 1000).forEach(run -> openThenWrite(tempo));
        }

        Events search = runPlanted();
        String report = onlyFailureIn(search);
        long seed = search.succeeded().count();
        assertThat(report).contains("-Dtest='SimulatedTest$Planted#racy' -Dtempo.simulation.seed=" + seed, "write");

        System.setProperty("tempo.simulation.seed", "" + seed);
        try {
            Events replay = runPlanted();
            assertThat(replay.started().count()).isOne();
            assertThat(onlyFailureIn(replay)).isEqualTo(report);
        } finally {
            System.clearProperty("tempo.simulation.seed");
            ConfigFactory.invalidateCaches();
        }
    }

    @Simulated(seeds = 3, nodes = 5, settings = "tempo.simulation.frame-loss = 0.1")
    void aTestCanStartItsOwnJob(Config settings) {
        try (Tempo tempo = Tempo.start(settings)) {
            assertThat(tempo.<Integer>compute(5, self -> self.allreduce(self.node(), Op.sum())))
                    .containsOnly(10);
        }
    }

    @Test
    void aFailureThatNobodyWasToldOfFailsItsSeed() {
        assertThatThrownBy(() -> Seeds.of(2, ConfigFactory.empty()).run(tempo -> {
                    tempo.spawn(1, self -> Math.divideExact(1, 0));
                    tempo.sleep(Duration.ofSeconds(1));
                }))
                .hasMessageContaining("seed 0")
                .hasRootCauseInstanceOf(ArithmeticException.class);
    }
}
