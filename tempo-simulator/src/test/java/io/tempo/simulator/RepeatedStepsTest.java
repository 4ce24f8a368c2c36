package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.ChareProxy;
import io.tempo.CheckpointException;
import io.tempo.Computation;
import io.tempo.LimitExceededException;
import io.tempo.Member;
import io.tempo.Scheduled;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens when the steps after a rollback cannot do again what they did before it. */
class RepeatedStepsTest extends WithCheckpoints {
    private static final Duration MILLISECOND = Duration.ofMillis(1);
    private static final int STEPS = 25;

    /** Runs steps on node 1 until that dies, and then on node 0. Each sends the main chare what {@code sends} gives. */
    private List<Object> sent(String settings, Computation<Member, List<?>> sends) {
        Tag<Object> out = Tag.of("out");
        try (Tempo tempo = start(2, dies(1, 18) + "}\n checkpoint { " + settings)) {
            ChareProxy main = tempo.proxy();
            tempo.compute(
                    ArraySpec.of(1).placedBy(index -> 1), Steps.<Long>of(STEPS, self -> 0L, (self, none, step) -> {
                        self.sleep(MILLISECOND);
                        sends.run(self).forEach(value -> self.send(main, out, value));
                        return none;
                    }));
            List<Object> received = new ArrayList<>();
            while (tempo.probe(out)) {
                received.add(tempo.receive(out));
            }
            return received;
        }
    }

    @Test
    void anotherValueOrAnotherCountOfMessagesIsRefused(@TempDir Path folders) {
        List<Computation<Member, List<?>>> changing = List.of(
                self -> List.of(self.node()),
                self -> Collections.nCopies(self.node(), "fewer"),
                self -> Collections.nCopies(2 - self.node(), "more"),
                self -> Collections.nCopies(1 + self.node(), "one less"));
        for (int kind = 0; kind < changing.size(); kind++) {
            folder = folders.resolve("kind " + kind);
            Computation<Member, List<?>> sends = changing.get(kind);
            assertThatThrownBy(() -> sent("", sends))
                    .hasCauseInstanceOf(CheckpointException.class)
                    .hasMessageContainingAll("cannot recover", "\"out\"", "on-changed-send");
        }
    }

    @Test
    void theSettingLetsTheJobGoOnWithTheFirstValues() {
        assertThat(sent("on-changed-send = warn", self -> List.of(self.node())))
                .hasSize(STEPS)
                .startsWith(1)
                .endsWith(0);
        assertThat(printed.lines())
                .filteredOn(line -> line.contains("sends another value"))
                .hasSize(1);
    }

    @Test
    void theSettingAlsoRefusesStepsThatReadTheClock() {
        assertThatThrownBy(() -> sent("on-changed-send = fail", self -> List.of(self.now())))
                .hasMessageContaining("cannot recover");
    }

    @Test
    void equalValuesInAnotherOrderOrFromAnotherNodeAreRepeats() {
        List<Object> received = sent("", self -> {
            List<String> words = self.node() == 0 ? List.of("a", "b") : List.of("b", "a");
            return List.of(
                    new LinkedHashSet<>(words), self.proxy(), self.collection(), words.getFirst(), words.getLast());
        });
        assertThat(received).hasSize(5 * STEPS);
    }

    @Test
    void aChareThatOutlivesItsStepIsNamedAtTheCheckpointAndAtTheRollback() {
        try (Tempo tempo = start(3, dies(2, 18))) {
            assertThatThrownBy(() -> tempo.compute(
                            1,
                            Steps.<ChareProxy>of(
                                    STEPS,
                                    self -> self.spawn(child -> child.select()
                                            .on(PASSED, message -> {})
                                            .until(() -> false)),
                                    (self, child, step) -> {
                                        self.sleep(MILLISECOND);
                                        self.send(child, PASSED, step);
                                        return child;
                                    })))
                    .hasCauseInstanceOf(CheckpointException.class)
                    .hasMessageContaining("had started chare#1 before that checkpoint");
        }
        assertThat(printed.lines()).anyMatch(line -> line.contains("at step 10 lacks chare#1"));
    }

    @Test
    void aLogThatGrowsBringsOnCheckpointsInsteadOfFillingUp() {
        Tag<byte[]> input = Tag.of("input");
        try (Tempo tempo = start(2, "}\n checkpoint { every-steps = 0 }\n limits { unread-bytes = 64KiB")) {
            ChareProxy main = tempo.proxy();
            ArrayProxy array = tempo.array(1, Steps.<Long>of(300, self -> 0L, (self, none, step) -> {
                self.send(main, PASSED, step);
                self.receive(input);
                return none;
            }));
            for (long step = 0; step < 300; step++) {
                assertThat(tempo.receive(PASSED)).isEqualTo(step);
                tempo.send(array.at(0), input, new byte[1 << 10]);
            }
            tempo.join(array);
        }
        assertThat(printed.lines())
                .filteredOn(line -> line.startsWith("checkpoint saved"))
                .hasSizeBetween(10, 40);
    }

    @Test
    void sendsOutOfAnArrayTakeNoRoomEach() {
        try (Tempo tempo = start(2, "}\n checkpoint { every-steps = 0 }\n limits { unread-bytes = 16KiB")) {
            ChareProxy main = tempo.proxy();
            ArrayProxy array = tempo.array(1, Steps.<Long>of(5000, self -> 0L, (self, none, step) -> {
                self.send(main, PASSED, step);
                self.sleep(MILLISECOND);
                return none;
            }));
            LongStream.range(0, 5000)
                    .forEach(step -> assertThat(tempo.receive(PASSED)).isEqualTo(step));
            tempo.join(array);
        }
        assertThat(printed.lines()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPeriodicTimerStopsAtTheLimit(boolean isStepped) {
        Tag<byte[]> tick = Tag.of("tick");
        try (Tempo tempo = start(1, "}\n limits { unread-bytes = 64KiB")) {
            ArrayProxy neverReceives = isStepped
                    ? tempo.array(1, Steps.<Long>of(1, self -> 0L, (self, none, step) -> self.receive(PASSED)))
                    : tempo.array(1, self -> self.receive(PASSED));
            Scheduled timer = tempo.sendEvery(MILLISECOND, neverReceives.at(0), tick, new byte[1 << 10]);
            tempo.sleep(Duration.ofSeconds(1));
            timer.cancel();

            assertThat(tempo.counters(0).unreadBytes()).isBetween(32L << 10, 66L << 10);
            tempo.stop(neverReceives);
        }
    }

    @Test
    void ticksThatAStepNeedsKeepComingOrTheArrayFailsWithTheLimit() {
        Tag<byte[]> tick = Tag.of("tick");
        try (Tempo tempo = start(1, "}\n limits { unread-bytes = 64KiB")) {
            IntFunction<ArrayProxy> needing =
                    ticks -> tempo.array(1, Steps.<Long>of(3, self -> 0L, (self, none, step) -> {
                        IntStream.range(0, ticks).forEach(unused -> self.receive(tick));
                        return none;
                    }));
            ArrayProxy fits = needing.apply(50);
            Scheduled timer = tempo.sendEvery(MILLISECOND, fits.at(0), tick, new byte[4 << 10]);
            tempo.join(fits);
            timer.cancel();

            ArrayProxy overflows = needing.apply(1000);
            tempo.sendEvery(MILLISECOND, overflows.at(0), tick, new byte[4 << 10]);
            assertThatThrownBy(() -> tempo.join(overflows))
                    .hasCauseInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("tempo.limits.unread-bytes");
        }
    }

    @Test
    void whatTimersHoldCountsAgainstTheLimitUntilTheyAreCancelled() {
        Tag<byte[]> later = Tag.of("later");
        try (Tempo tempo = start(1, "}\n limits { unread-bytes = 1MiB, send-delay = 1ms")) {
            Supplier<Scheduled> schedule =
                    () -> tempo.sendAfter(Duration.ofHours(1), tempo.proxy(), later, new byte[100 << 10]);
            List<Scheduled> timers = Stream.generate(schedule).limit(10).toList();
            assertThatThrownBy(schedule::get).isInstanceOf(LimitExceededException.class);
            timers.forEach(Scheduled::cancel);
            assertThat(schedule.get().cancel()).isTrue();
        }
    }
}
