package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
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
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * After a rollback, nothing reaches a member sooner than what caused it. Each test lets node 2 die at several moments.
 */
class CausalReplayTest extends WithCheckpoints {
    private static final Duration MILLISECOND = Duration.ofMillis(1);
    private static final Tag<Long> REPORT = Tag.of("report");
    private static final Tag<Long> ANSWER = Tag.of("answer");
    private static final int STEPS = 25;

    /** How a member's question gets to a relay. */
    enum Question {
        SEND,
        SEND_ALL,
        FROM_A_CHILD,
        BY_TIMER
    }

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
    @EnumSource
    void anAnswerWaitsForARequestThatWentToTheLostNode(Question question) {
        assertThat(earlyAnswers(dies(2, 8), question, 0, 2, 3)).isZero();
        assertThat(printed.lines()).contains("resuming from step 0 on 3 of 4 nodes");
    }

    @ParameterizedTest
    @CsvSource({"SEND, 2, 2", "BY_TIMER, 2, 2", "BY_TIMER, 0, 0", "BY_TIMER, 2, 1"})
    void anAnswerWaitsAfterACheckpointWhereverTheMemberAndTheRelayWere(Question question, int member, int relay) {
        assertThat(earlyAnswers(dies(2, 18), question, member, relay, 13)).isZero();
        assertThat(printed.lines()).contains("resuming from step 10 on 3 of 4 nodes");
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 11, 15})
    void anAnswerWaitsInASecondRollbackToo(int secondDeathMillis) {
        assertThat(earlyAnswers(dies(2, 8) + dies(3, secondDeathMillis), Question.SEND, 1, 2, 3))
                .isZero();
        assertThat(printed.lines()).contains("resuming from step 0 on 2 of 4 nodes");
    }

    /**
     * In one step, a member asks two questions. A relay passes them to the main chare and ends, and the main chare
     * answers. Returns how often the member saw an answer before its question, which it never does if undisturbed.
     */
    private long earlyAnswers(String faults, Question question, int memberNode, int relayNode, int askingStep) {
        try (Tempo tempo = start(4, faults)) {
            ChareProxy main = tempo.proxy();
            ArrayProxy relay = tempo.array(ArraySpec.of(1).placedBy(index -> relayNode), self -> {
                self.send(main, REPORT, self.receive(REPORT));
                self.send(main, REPORT, self.receive(REPORT));
            });
            Steps<Long, Long> asking = steps(STEPS, (self, early, step) -> {
                long seen = early + (self.probe(ANSWER) ? 1 : 0);
                for (int asked = 0; step == askingStep && asked < 2; asked++) {
                    switch (question) {
                        case SEND -> self.send(relay.at(0), REPORT, step);
                        case SEND_ALL -> self.sendAll(relay, REPORT, step);
                        case FROM_A_CHILD -> self.join(self.spawn(child -> child.send(relay.at(0), REPORT, step)));
                        case BY_TIMER -> self.sendAfter(Duration.ofNanos(1000), relay.at(0), REPORT, step);
                    }
                    self.receive(ANSWER);
                    self.sleep(MILLISECOND.dividedBy(2));
                    seen += self.probe(ANSWER) ? 1 : 0;
                }
                return seen;
            });
            ArrayProxy array =
                    tempo.array(ArraySpec.of(1).placedBy(index -> memberNode), asking.finish((self, early) -> {
                        self.send(main, PASSED, early);
                        return early;
                    }));
            tempo.sendAll(array, ANSWER, tempo.receive(REPORT));
            tempo.sendAll(array, ANSWER, tempo.receive(REPORT));
            long early = tempo.receive(PASSED);
            tempo.join(array);
            return early;
        }
    }

    @Test
    void aStepThatLeavesOutItsSendToTheLostNodeIsNamedAsTheCauseOfTheDeadlock() {
        try (Tempo tempo = start(3, dies(2, 9))) {
            ChareProxy main = tempo.proxy();
            ChareProxy relay = tempo.spawn(2, self -> self.send(main, REPORT, self.receive(REPORT)));
            ArrayProxy array = tempo.array(1, steps(STEPS, (self, none, step) -> {
                if (step == 1) {
                    if (self.find("asked", Duration.ZERO).isEmpty()) {
                        self.send(relay, REPORT, step);
                    }
                    self.receive(ANSWER);
                }
                return none;
            }));
            tempo.sendAll(array, ANSWER, tempo.receive(REPORT));
            tempo.register("asked", main);
            assertThatThrownBy(() -> tempo.join(array))
                    .isInstanceOf(DeadlockException.class)
                    .cause()
                    .isInstanceOf(CheckpointException.class)
                    .hasMessageContaining("lost node");
        }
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
