package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.DeadlockException;
import io.tempo.GroupProxy;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest extends WithCheckpoints {
    private static final Tag<Integer> NUMBER = Tag.of("number");

    @Test
    void theSurvivorsGoBackToTheLastCheckpointAndFinish() {
        try (Tempo tempo = start(4, dies(2, 5) + dies(1, 40))) {
            assertThat(runRing(tempo, 50)).isEqualTo(serialRing(50));
        }
        assertThat(printed.lines())
                .containsSubsequence(
                        "warning: node 2 is lost: the simulation killed it",
                        "resuming from step 0 on 3 of 4 nodes",
                        "warning: node 1 is lost: the simulation killed it",
                        "resuming from step 20 on 2 of 4 nodes",
                        "checkpoint saved at step 50");
    }

    @Test
    void theJobGoesOnWithoutTheNodeAndStillFindsADeadlock() {
        try (Tempo tempo = start(3, dies(1, 15))) {
            runRing(tempo, 30);
            assertThat(tempo.<Integer>compute(4, Member::node)).containsExactly(0, 0, 2, 2);
            assertThatThrownBy(() -> tempo.spawn(1, self -> {})).hasMessageContaining("node 1 is lost");
            assertThat(tempo.group(self -> {}).size()).isEqualTo(2);
            tempo.awaitAll();
            assertThatThrownBy(() -> tempo.join(tempo.spawn(2, self -> self.receive(NUMBER))))
                    .isInstanceOf(DeadlockException.class);
        }
    }

    @Test
    void theOtherCharesOfALostNodeFailAndThoseElsewhereLive() {
        try (Tempo tempo = start(3, dies(2, 15))) {
            Pending<Integer> safe = tempo.fork(1, self -> self.receive(NUMBER) + 1);
            ChareProxy feeder = tempo.spawn(2, self -> self.receive(NUMBER));
            GroupProxy group = tempo.group(self -> self.receive(NUMBER));
            tempo.spawn(2, self -> self.receive(NUMBER));
            assertThat(runRing(tempo, 30)).isEqualTo(serialRing(30));

            assertThatThrownBy(() -> tempo.receive(NUMBER.from(feeder)))
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("node 2 is lost");
            assertThatThrownBy(() -> tempo.join(group))
                    .isInstanceOf(ChareFailedException.class)
                    .hasMessageContaining("node 2 is lost");
            assertThat(safe.isDone()).isFalse();
            assertThatThrownBy(tempo::close)
                    .isInstanceOf(ChareFailedException.class)
                    .hasMessageContaining("chare#4 is gone");
        }
    }

    @Test
    void aStateThatCannotBeSavedFailsBeforeTheFirstStep() {
        try (Tempo tempo = start(2, "")) {
            assertThatThrownBy(() ->
                            tempo.compute(2, Steps.of(5, self -> Thread.currentThread(), (self, thread, step) -> {
                                throw new AssertionError("a step ran");
                            })))
                    .hasMessageContaining("Thread");
        }
    }

    @Test
    void aLossWhileNoSteppedArrayRunsFailsTheJob() {
        try (Tempo tempo = start(2, dies(1, 100))) {
            runRing(tempo, 5);
            assertThatThrownBy(() -> tempo.sleep(Duration.ofSeconds(1))).hasMessageContaining("node 1 is lost");
        }
    }

    /** Each step takes one number from the main chare, which sends each only once, and has a helper double it. */
    private static Steps<Long, Long> collector(int steps) {
        return Steps.<Long>of(steps, self -> 0L, (self, digest, step) -> {
            int number = self.receive(NUMBER);
            ChareProxy member = self.proxy();
            self.join(self.spawn(1, helper -> {
                helper.sleep(Duration.ofNanos(500_000));
                helper.send(member, PASSED, 2L * number);
            }));
            self.moveTo((int) (step + self.index()) % self.nodes());
            return 31 * digest
                    + self.receive(PASSED)
                    + self.allreduceAsync(1, Op.sum()).await();
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aRollbackLosesNoMessageFromOutsideAndUndoesTheStepsOwnChares(int firstSeed, @TempDir Path folders) {
        long expected = LongStream.range(0, 25).reduce(0, (digest, step) -> 31 * digest + 2 * step + 3);
        for (int seed = firstSeed; seed < 120; seed += 5) {
            folder = folders.resolve("seed " + seed);
            try (Tempo tempo = start(
                    4, "seed = " + seed + ", jitter = 30us, frame-loss = 0.002\n" + dies(2 + seed % 2, 1 + seed / 3))) {
                ChareProxy main = tempo.proxy();
                ArrayProxy array = tempo.array(3, collector(25).finish((self, digest) -> {
                    self.send(main, PASSED.at(self.index()), self.probe(Match.any()) ? -1 : digest);
                    return digest;
                }));
                for (int number = 0; number < 25; number++) {
                    tempo.sendAll(array, NUMBER, number);
                    tempo.sleep(Duration.ofMillis(2));
                }
                tempo.join(array);
                tempo.awaitAll();
                for (int index = 0; index < 3; index++) {
                    assertThat(tempo.receive(PASSED.at(index)))
                            .as("seed " + seed)
                            .isEqualTo(expected);
                }
                assertThat(printed.lines()).anyMatch(line -> line.endsWith("on 3 of 4 nodes"));
            }
        }
    }
}
