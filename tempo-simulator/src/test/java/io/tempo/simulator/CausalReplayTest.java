package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.CheckpointException;
import io.tempo.DeadlockException;
import io.tempo.Message;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * After a rollback, nothing reaches a member sooner than what caused it. Each test lets node 2 die at several moments.
 */
class CausalReplayTest extends WithCheckpoints {
    private static final Duration MILLISECOND = Duration.ofMillis(1);
    private static final Tag<Long> REPORT = Tag.of("report");
    private static final Tag<Long> ANSWER = Tag.of("answer");
    private static final int STEPS = 25;

    private static Steps<Long, Long> steps(int count, Steps.Step<Long> step) {
        return Steps.<Long>of(count, self -> 0L, (self, state, number) -> {
            self.sleep(MILLISECOND);
            return step.run(self, state, number);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 15, 19})
    void anAnswerWaitsForARequestThatWentToAnotherNode(int deathMillis) {
        try (Tempo tempo = start(3, dies(2, deathMillis))) {
            ChareProxy main = tempo.proxy();
            ChareProxy relay = tempo.spawn(
                    1,
                    self -> self.select()
                            .on(REPORT, report -> self.send(main, REPORT, report.value()))
                            .until(() -> false));
            ArrayProxy array = tempo.array(
                    1,
                    steps(STEPS, (self, early, step) -> {
                                long isEarly = self.probe(ANSWER) ? 1 : 0;
                                self.send(relay, REPORT, step);
                                self.receive(ANSWER);
                                return early + isEarly;
                            })
                            .finish((self, early) -> {
                                self.send(main, PASSED, early);
                                return early;
                            }));
            for (int step = 0; step < STEPS; step++) {
                tempo.sendAll(array, ANSWER, tempo.receive(REPORT));
            }
            assertThat(tempo.receive(PASSED)).isZero();
            tempo.stop(relay);
        }
        assertRolledBack();
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 11, 16})
    void arraysThatRanOneAfterAnotherDoSoAgainAndBeforeWhatMainSentAfterThem(int deathMillis) {
        try (Tempo tempo = start(3, dies(2, deathMillis) + "}\n checkpoint { every-steps = 0")) {
            ChareProxy main = tempo.proxy();
            ArrayProxy consumer = tempo.array(1, steps(STEPS, (self, none, step) -> {
                self.send(main, PASSED, self.receive(REPORT));
                return none;
            }));
            for (long first = 0; first < 12; first += 4) {
                long base = first;
                tempo.compute(1, steps(4, (self, none, step) -> {
                    self.sendAll(consumer, REPORT, base + step);
                    return none;
                }));
            }
            LongStream.range(12, STEPS).forEach(value -> tempo.sendAll(consumer, REPORT, value));
            LongStream.range(0, STEPS)
                    .forEach(value -> assertThat(tempo.receive(PASSED)).isEqualTo(value));
            tempo.join(consumer);
        }
        assertRolledBack();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void theEndOfAServerComesAfterItsRepeatedAnswers(int serverNode) {
        try (Tempo tempo = start(3, dies(2, 9))) {
            ChareProxy server = tempo.spawn(serverNode, self -> {
                for (int left = 3; left > 0; left--) {
                    Message<Long> request = self.receiveMessage(REPORT);
                    self.send(request.source(), ANSWER, request.value() + 1);
                }
            });
            assertThat(tempo.compute(1, steps(STEPS, (self, sum, step) -> {
                        if (step >= 3) {
                            return sum;
                        }
                        self.send(server, REPORT, step);
                        return sum + self.receive(ANSWER.from(server));
                    })))
                    .containsExactly(1L + 2 + 3);
        }
        assertRolledBack();
    }

    @Test
    void aChareOutsideThatJoinsAMembersHelperIsToldOfTheRollback() {
        try (Tempo tempo = start(3, dies(2, 5))) {
            ChareProxy main = tempo.proxy();
            ArrayProxy array = tempo.array(1, steps(1, (self, none, step) -> {
                self.join(self.spawn(1, helper -> {
                    helper.send(main, REPORT, step);
                    helper.sleep(Duration.ofMillis(50));
                }));
                return none;
            }));
            ChareProxy helper = tempo.receiveMessage(REPORT).source();
            assertThatThrownBy(() -> tempo.join(helper))
                    .hasCauseInstanceOf(CheckpointException.class)
                    .hasMessageContaining("stopped by a rollback");
            tempo.join(array);
        }
    }

    @Test
    void stepsThatCannotRepeatTheirSendsAreNamedAsTheCauseOfTheDeadlock() {
        Tag<ChareProxy> address = Tag.of("address");
        try (Tempo tempo = start(3, dies(2, 4))) {
            ChareProxy main = tempo.proxy();
            tempo.array(1, steps(STEPS, (self, none, step) -> {
                ChareProxy helper = self.spawn(child -> child.receive(ANSWER));
                self.send(main, address, helper);
                self.join(helper);
                return none;
            }));
            assertThatThrownBy(() ->
                            IntStream.range(0, STEPS).forEach(step -> tempo.send(tempo.receive(address), ANSWER, 0L)))
                    .isInstanceOf(DeadlockException.class)
                    .hasCauseInstanceOf(CheckpointException.class);
        }
    }

    @Test
    void namesThatMembersGiveEachOtherGoBackAndResumeWithThem() {
        Steps<Long, Long> naming = steps(STEPS, (self, found, step) -> {
            if (step == 2 || step == 12) {
                self.register(step + " of " + self.index(), self.proxy());
            }
            self.barrier();
            return found
                    + Stream.of("2 of 0", "12 of 2")
                            .filter(name -> self.find(name, Duration.ZERO).isPresent())
                            .count();
        });
        long expected = (STEPS - 2) + (STEPS - 12);
        try (Tempo tempo = start(3, dies(2, 20))) {
            assertThat(tempo.compute(3, naming)).containsOnly(expected);
        }
        try (Tempo tempo = start(2, "")) {
            assertThat(tempo.compute(3, naming)).containsOnly(expected);
        }
        assertThat(printed.lines()).contains("resuming from step 10 on 2 of 3 nodes", "resuming from step 20");
    }

    private void assertRolledBack() {
        assertThat(printed.lines()).anyMatch(line -> line.endsWith("on 2 of 3 nodes"));
    }
}
