package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.ChareProxy;
import io.tempo.CheckpointException;
import io.tempo.Match;
import io.tempo.Message;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Stepped arrays that send to each other, and so are saved and rolled back as one cut. */
class CoupledArraysTest extends WithCheckpoints {
    private static final Tag<Long> QUESTION = Tag.of("question");
    private static final Tag<Long> ANSWER = Tag.of("answer");
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    /** The server takes one step for every {@code ratio} of the client's. */
    private static long couple(Tempo tempo, int rounds, int ratio) {
        ArrayProxy server =
                tempo.array(ArraySpec.of(1).named("server"), Steps.<Long>of(rounds, self -> 1L, (self, value, step) -> {
                    long next = value;
                    for (int left = ratio; left > 0; left--) {
                        Message<Long> asked = self.receiveMessage(QUESTION);
                        self.send(asked.source(), ANSWER, next);
                        next = 31 * next + asked.value();
                    }
                    return next;
                }));
        long result = tempo.compute(
                        ArraySpec.of(1).named("client").placedBy(index -> tempo.nodes() - 1),
                        Steps.<Long>of((long) rounds * ratio, self -> 2L, (self, value, step) -> {
                            self.sleep(MILLISECOND);
                            self.send(server.at(0), QUESTION, value);
                            return 7 * value + self.receive(ANSWER);
                        }))
                .getFirst();
        tempo.join(server);
        return result;
    }

    private static long serialCouple(int exchanges) {
        long server = 1;
        long client = 2;
        for (int left = exchanges; left > 0; left--) {
            long answer = server;
            server = 31 * server + client;
            client = 7 * client + answer;
        }
        return client;
    }

    private void assertCouples(int nodes, String simulation, int rounds, int ratio) {
        try (Tempo tempo = start(nodes, simulation)) {
            assertThat(couple(tempo, rounds, ratio)).isEqualTo(serialCouple(rounds * ratio));
        }
    }

    @Test
    void aCutIsAtTheFirstStepsThatFitTogetherAndALongerRunGoesOnFromIt() {
        assertCouples(2, "", 7, 4);
        assertThat(printed.lines())
                .containsExactly(
                        "checkpoint saved at step 3 of server and step 12 of client",
                        "checkpoint saved at step 6 of server and step 24 of client");

        assertCouples(3, "", 9, 4);
        assertThat(printed.lines()).startsWith("resuming from step 6", "resuming from step 24");
    }

    @Test
    void bothGoBackWhenANodeOfOneIsLost() {
        assertCouples(3, dies(2, 19), 7, 4);
        assertThat(printed.lines())
                .containsSubsequence("resuming from step 3 on 2 of 3 nodes", "resuming from step 12 on 2 of 3 nodes");
    }

    @Test
    void damageToTheLaterArraySendsBothToTheCutBefore() throws IOException {
        assertCouples(2, "", 25, 1);
        Files.writeString(folder.resolve("array-2/checkpoint-000000020/part-0"), "");
        printed.lines();

        assertCouples(2, "", 25, 1);
        assertThat(printed.lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("array-2", "is damaged"),
                        line -> assertThat(line).isEqualTo("resuming from step 10"),
                        line -> assertThat(line).isEqualTo("resuming from step 10"),
                        line -> assertThat(line)
                                .isEqualTo("checkpoint saved at step 20 of server and step 20 of client"));
    }

    @Test
    void aDamagedListOfCutsIsRefusedAndNothingIsChanged() throws IOException {
        assertCouples(2, "", 25, 1);
        byte[] whole = Files.readAllBytes(folder.resolve("cuts"));
        byte[] flipped = whole.clone();
        flipped[9] ^= 64;
        for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, 20), new byte[0])) {
            Files.write(folder.resolve("cuts"), damaged);
            Map<Path, String> before = contents();
            assertThatThrownBy(() -> assertCouples(2, "", 25, 1))
                    .isInstanceOf(CheckpointException.class)
                    .hasMessageContaining("cuts");
            assertThat(contents()).isEqualTo(before);
        }
    }

    /** The producer ends long before the consumer. */
    private static long pipeline(Tempo tempo, int items) {
        ArrayProxy consumer = tempo.array(
                1,
                Steps.<Long>of(items, self -> 0L, (self, digest, step) -> {
                            self.sleep(MILLISECOND);
                            return 31 * digest + self.receive(QUESTION);
                        })
                        .finish(tellingMain(tempo.proxy())));
        tempo.compute(
                ArraySpec.of(1).placedBy(index -> tempo.nodes() - 1),
                Steps.<Long>of(items, self -> 0L, (self, none, step) -> {
                    self.send(consumer.at(0), QUESTION, step);
                    return none;
                }));
        long digest = tempo.receive(ANSWER);
        tempo.join(consumer);
        return digest;
    }

    private static Steps.Finish<Long, Long> tellingMain(ChareProxy main) {
        return (self, digest) -> {
            self.send(main, ANSWER, self.probe(Match.any()) ? -1 : digest);
            return digest;
        };
    }

    private static long serialPipeline(int items) {
        return LongStream.range(0, items).reduce(0, (digest, item) -> 31 * digest + item);
    }

    @Test
    void anArrayThatHadEndedDoesNotSendAgainOnAResumeAndMayBeGivenMoreSteps() {
        for (int items : new int[] {35, 35, 47}) {
            try (Tempo tempo = start(2, "")) {
                assertThat(pipeline(tempo, items)).isEqualTo(serialPipeline(items));
            }
        }
        assertThat(printed.lines()).contains("resuming from step 35");
    }

    @Test
    void anArrayThatHasEndedRunsAgainForOneThatGoesBack() {
        try (Tempo tempo = start(3, dies(2, 4))) {
            assertThat(pipeline(tempo, 9)).isEqualTo(serialPipeline(9));
        }
        assertThat(printed.lines())
                .filteredOn("resuming from step 0 on 2 of 3 nodes"::equals)
                .hasSize(2);
    }

    @Test
    void arraysWhoseStepsAlwaysOverlapGetAWarningAndStillRecover() {
        try (Tempo tempo = start(3, dies(2, 150))) {
            ArrayProxy late = tempo.array(
                    1,
                    Steps.<ChareProxy>of(
                            200, self -> self.receiveMessage(QUESTION).source(), (self, early, step) -> {
                                self.send(early, ANSWER, step);
                                assertThat(self.receive(QUESTION)).isEqualTo(step + 1);
                                return early;
                            }));
            List<Long> sums = tempo.compute(1, Steps.<Long>of(201, self -> 0L, (self, sum, step) -> {
                self.sleep(MILLISECOND);
                self.send(late.at(0), QUESTION, step);
                return step == 200 ? sum : sum + self.receive(ANSWER);
            }));
            assertThat(sums).containsExactly(199L * 200 / 2);
            tempo.join(late);
        }
        assertThat(printed.lines())
                .anyMatch(line -> line.contains("never all between two steps at once"))
                .contains("resuming from step 0 on 2 of 3 nodes");
    }

    @Test
    void anArrayThatPollsForTheOtherIsStillSavedWithIt() {
        try (Tempo tempo = start(2, "")) {
            ArrayProxy poller = tempo.array(1, Steps.<Long>of(25, self -> 0L, (self, none, step) -> {
                for (int left = 2; left > 0; left--) {
                    while (!self.probe(QUESTION)) {
                        self.sleep(Duration.ofNanos(100_000));
                    }
                    self.send(self.receiveMessage(QUESTION).source(), ANSWER, step);
                }
                return none;
            }));
            tempo.compute(1, Steps.<Long>of(50, self -> 0L, (self, none, step) -> {
                self.send(poller.at(0), QUESTION, step);
                return self.receive(ANSWER);
            }));
            tempo.join(poller);
        }
        assertThat(printed.lines()).contains("checkpoint saved at step 10 of steps#1 and step 20 of steps#2");
    }

    @Test
    void noneGoesBackPastAStoppedArrayThatItHasHeardFrom() {
        try (Tempo tempo = start(3, dies(2, 25))) {
            ArrayProxy listener =
                    tempo.array(3, Steps.<Long>of(100, self -> self.receive(QUESTION), (self, heard, step) -> {
                        self.sleep(MILLISECOND);
                        return heard;
                    }));
            ArrayProxy speaker =
                    tempo.array(ArraySpec.of(1).named("speaker"), Steps.<Long>of(1, self -> 0L, (self, none, step) -> {
                        self.sendAll(listener, QUESTION, 1L);
                        return self.receive(ANSWER);
                    }));
            tempo.sleep(MILLISECOND);
            tempo.stop(speaker);

            assertThatThrownBy(() -> tempo.join(listener))
                    .hasCauseInstanceOf(CheckpointException.class)
                    .hasMessageContaining("speaker, which was stopped");
        }
        assertThat(printed.lines()).anyMatch(line -> line.contains("no more checkpoints"));
    }

    @Test
    void arraysThatTheMainChareTiesTogetherAreSavedAtOneMoment() {
        List<Long> firstSteps = new ArrayList<>();
        for (int run = 0; run < 2; run++) {
            try (Tempo tempo = start(2, "}\n checkpoint { every-steps = 0, period = 100ms")) {
                ChareProxy main = tempo.proxy();
                Steps<Long, Long> echo = Steps.of(100, self -> 0L, (self, none, step) -> {
                    assertThat(self.receive(QUESTION)).isEqualTo(step);
                    self.sleep(MILLISECOND);
                    self.send(main, ANSWER, step);
                    return none;
                });
                ArrayProxy first = tempo.array(1, echo);
                tempo.sleep(Duration.ofMillis(30));
                ArrayProxy second = tempo.array(1, echo);
                firstSteps = List.of(tempo.firstStep(first), tempo.firstStep(second));
                for (long step = Collections.min(firstSteps); step < 100; step++) {
                    for (ArrayProxy array : List.of(first, second)) {
                        if (step >= tempo.firstStep(array)) {
                            tempo.send(array.at(0), QUESTION, step);
                            assertThat(tempo.receive(ANSWER)).isEqualTo(step);
                        }
                    }
                }
                tempo.awaitAll();
            }
        }
        assertThat(firstSteps.getFirst())
                .isPositive()
                .isCloseTo(firstSteps.getLast(), org.assertj.core.data.Offset.offset(1L));
    }
}
