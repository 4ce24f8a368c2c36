package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.ChareProxy;
import io.tempo.LimitExceededException;
import io.tempo.Match;
import io.tempo.Op;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stepped arrays that exchange messages with chares which no checkpoint holds. */
class OutsidersTest extends WithCheckpoints {
    private static final Tag<Long> ASKED = Tag.of("asked");
    private static final Duration MILLISECOND = Duration.ofMillis(1);
    private static final int STEPS = 25;
    private static final long SUM = STEPS * (STEPS - 1) / 2;

    /** Each step adds one message, and member 0 tells the main chare the sum. */
    private static Steps<Long, Long> adder(ChareProxy main) {
        return Steps.<Long>of(STEPS, self -> 0L, (self, sum, step) -> {
                    self.sleep(MILLISECOND);
                    return sum + self.receive(ASKED);
                })
                .finish((self, sum) -> {
                    self.reduceTo(main, PASSED, sum, Op.max());
                    return sum;
                });
    }

    @Test
    void aRollbackRepeatsNoMessageToAChareOutside(@TempDir Path folders) {
        for (int seed = 0; seed < 24; seed++) {
            folder = folders.resolve("seed " + seed);
            try (Tempo tempo = start(3, "seed = " + seed + ", jitter = 30us\n" + dies(2, 2 + seed))) {
                ChareProxy main = tempo.proxy();
                ChareProxy squarer = tempo.spawn(
                        seed % 2,
                        self -> self.select()
                                .on(ASKED, asked -> self.send(asked.source(), PASSED, asked.value() * asked.value()))
                                .until(() -> false));
                ArrayProxy listeners = tempo.array(ArraySpec.of(2).placedBy(index -> index), self -> {
                    for (long step = 0; step < STEPS; step++) {
                        assertThat(self.receive(ASKED)).isEqualTo(step);
                    }
                });
                List<Long> sums = tempo.compute(3, Steps.<Long>of(STEPS, self -> 0L, (self, sum, step) -> {
                    self.sleep(MILLISECOND);
                    self.send(squarer, ASKED, step);
                    self.reduceTo(main, ASKED, step, Op.sum());
                    if (self.index() == 2) {
                        self.sendAll(listeners, ASKED, step);
                    }
                    return sum + self.receive(PASSED);
                }));
                assertThat(sums)
                        .containsOnly(LongStream.range(0, STEPS)
                                .map(step -> step * step)
                                .sum());
                for (long step = 0; step < STEPS; step++) {
                    assertThat(tempo.receive(ASKED)).isEqualTo(3 * step);
                }
                assertThat(tempo.probe(Match.any())).isFalse();
                tempo.join(listeners);
                tempo.stop(squarer);
            }
        }
        assertThat(printed.lines())
                .filteredOn(line -> line.endsWith("on 2 of 3 nodes"))
                .hasSize(24);
    }

    @Test
    void noReplyComesAgainBeforeItsRequest(@TempDir Path folders) {
        for (int seed = 0; seed < 24; seed++) {
            folder = folders.resolve("seed " + seed);
            try (Tempo tempo =
                    start(4, "seed = " + seed + ", jitter = 30us\n" + dies(2, 2 + seed) + dies(3, 12 + seed))) {
                ArrayProxy servers = tempo.array(
                        ArraySpec.of(2).placedBy(index -> index),
                        self -> self.select()
                                .on(ASKED, asked -> self.send(asked.source(), PASSED, 2 * asked.value() + self.index()))
                                .until(() -> false));
                assertThat(tempo.compute(4, Steps.<Long>of(STEPS, self -> 0L, (self, next, step) -> {
                            self.sleep(MILLISECOND);
                            for (int server = 0; server < 2; server++) {
                                assertThat(self.probe(PASSED)).isFalse();
                                self.send(servers.at(server), ASKED, step);
                                assertThat(self.receive(PASSED)).isEqualTo(next + server);
                            }
                            return next + 2;
                        })))
                        .containsOnly(2L * STEPS);
                tempo.stop(servers);
            }
        }
        assertThat(printed.lines()).noneMatch(line -> line.contains("another value"));
    }

    @Test
    void aStepThatSendsSomethingElseTheSecondTimeIsNamed() {
        try (Tempo tempo = start(2, dies(1, 18))) {
            ChareProxy main = tempo.proxy();
            tempo.compute(1, Steps.<Long>of(STEPS, self -> 0L, (self, none, step) -> {
                self.sleep(MILLISECOND);
                self.send(main, ASKED, self.now().toNanos());
                return none;
            }));
            LongStream.range(0, STEPS).forEach(step -> tempo.receive(ASKED));
        }
        assertThat(printed.lines())
                .filteredOn(line -> line.contains("sends another value"))
                .hasSize(1);
    }

    @Test
    void whatIsKeptForARollbackHasALimitAndCheckpointsFreeIt() {
        for (int valueBytes : new int[] {1 << 10, 8 << 10}) {
            folder = folder.resolve("fresh");
            try (Tempo tempo = start(1, "}\n limits { unread-bytes = 32KiB")) {
                ChareProxy main = tempo.proxy();
                Tag<byte[]> input = Tag.of("input");
                ArrayProxy array = tempo.array(1, Steps.<Long>of(100, self -> 0L, (self, none, step) -> {
                    self.send(main, ASKED, step);
                    self.receive(input);
                    return none;
                }));
                Throwable thrown = catchThrowable(() -> LongStream.range(0, 100).forEach(step -> {
                    tempo.receive(ASKED);
                    tempo.send(array.at(0), input, new byte[valueBytes]);
                }));
                if (valueBytes == 1 << 10) {
                    assertThat(thrown).isNull();
                } else {
                    assertThat(thrown)
                            .isInstanceOf(LimitExceededException.class)
                            .hasMessageContaining("every-steps");
                }
                tempo.stop(array);
            }
        }
    }

    @Test
    void aMainChareThatFeedsAnArrayGoesOnFromItsFirstStep() {
        for (long expectedFirst : new long[] {0, 20}) {
            try (Tempo tempo = start(2, "")) {
                ArrayProxy array = tempo.array(3, adder(tempo.proxy()));
                assertThat(tempo.firstStep(array)).isEqualTo(expectedFirst);
                for (long step = expectedFirst; step < STEPS; step++) {
                    tempo.sendAll(array, ASKED, step);
                    tempo.sleep(Duration.ofMillis(3));
                }
                assertThat(tempo.receive(PASSED)).isEqualTo(SUM);
                tempo.join(array);
            }
        }
        assertThat(printed.lines()).noneMatch(line -> line.startsWith("warning"));
    }

    @Test
    void oneThatStartsOverUnawaresIsWarned() {
        for (int run = 0; run < 2; run++) {
            try (Tempo tempo = start(2, "")) {
                ArrayProxy array = tempo.array(3, adder(tempo.proxy()));
                LongStream.range(0, STEPS).forEach(step -> tempo.sendAll(array, ASKED, step));
                tempo.join(array);
                tempo.receive(PASSED);
            }
        }
        assertThat(printed.lines())
                .filteredOn(line -> line.contains("has started over"))
                .singleElement()
                .asString()
                .contains("resumed from step 20", "firstStep");
    }

    @Test
    void aRollbackThatWouldLoseMessagesIsRefused() {
        try (Tempo tempo = start(3, dies(2, 8))) {
            ArrayProxy array = tempo.array(3, adder(tempo.proxy()));
            tempo.join(tempo.spawn(
                    2, self -> LongStream.range(0, STEPS).forEach(step -> self.sendAll(array, ASKED, step))));
            assertThatThrownBy(() -> tempo.join(array))
                    .hasMessageContaining("chares on node 2 have sent it since are lost");
        }
    }

    @Test
    void aMemberThatMovesDoesNotOvertakeItsMessagesToAnArrayThatIsBeingSaved() {
        try (Tempo tempo = start(3, "cores = 4 }\n limits { send-delay = 100us")) {
            ArrayProxy slowToSave =
                    tempo.array(1, Steps.<long[]>of(20, self -> new long[1 << 20], (self, state, step) -> {
                        assertThat(self.receive(ASKED)).isEqualTo(step);
                        return state;
                    }));
            tempo.join(tempo.array(1, Steps.<Long>of(20, self -> 0L, (self, none, step) -> {
                self.send(slowToSave.at(0), ASKED, step);
                self.moveTo((int) (20 - step) % self.nodes());
                return none;
            })));
            tempo.join(slowToSave);
        }
    }
}
