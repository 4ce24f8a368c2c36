package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Actors;
import io.tempo.ChareProxy;
import io.tempo.ChareStoppedError;
import io.tempo.CheckpointException;
import io.tempo.Computation;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Phases;
import io.tempo.Shared;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checkpoints, resume and recovery of phases. The generator of programs mixes them with the other features. */
class PhasesTest extends WithCheckpoints {
    private static final int KEYS = 100;
    private static final Duration WORK = Duration.ofNanos(10_000);

    private static Keyed<Long, Tally> fill(Keyed<Long, Tally> tallies) {
        LongStream.range(0, KEYS).forEach(key -> tallies.at(key).work(WORK, key));
        return tallies;
    }

    private static Phases<Keyed<Long, Tally>> counting(int count, Computation<Tempo, Keyed<Long, Tally>> start) {
        return Phases.of(count, start, (self, tallies, phase) -> {
            tallies.all().work(WORK, phase);
            return tallies;
        });
    }

    private static Phases<Keyed<Long, Tally>> counting(int count) {
        return counting(count, self -> fill(Tally.array(self, "tallies")));
    }

    private static void assertCounted(Keyed<Long, Tally> tallies, int phases) {
        assertThat(tallies.gather(Tally::value))
                .hasSize(KEYS)
                .allSatisfy((key, value) -> assertThat(value)
                        .isEqualTo(LongStream.range(0, phases).reduce(key, (sum, phase) -> 31 * sum + phase)));
    }

    private void runCounting(int nodes, String faults, int phases) {
        try (Tempo tempo = start(nodes, faults)) {
            assertCounted(tempo.compute(counting(phases)), phases);
        }
    }

    private Path saved(int phase) {
        return folder.resolve("phases-1").resolve(checkpoint(phase).getFileName());
    }

    @Test
    void aResumeSkipsTheStartAndSpreadsTheElementsOverAnyNodes() {
        runCounting(1, "", 25);
        assertThat(printed.lines()).containsExactly("checkpoint saved at phase 10", "checkpoint saved at phase 20");
        try (Tempo tempo = start(4, "")) {
            Keyed<Long, Tally> tallies = tempo.compute(counting(31, self -> {
                throw new AssertionError("The start ran again.");
            }));
            assertCounted(tallies, 31);
            assertThat(tallies.gather(Tally::node).values().stream()
                            .collect(Collectors.groupingBy(node -> node, Collectors.counting())))
                    .isEqualTo(Map.of(0, 25L, 1, 25L, 2, 25L, 3, 25L));
        }
        assertThat(printed.lines()).containsExactly("resuming from phase 20", "checkpoint saved at phase 30");
        assertThat(saved(10)).doesNotExist();
    }

    @Test
    void theLossOfAWorkerRollsBackOrStartsOver() {
        runCounting(3, dies(2, 3) + dies(1, 25), 40);
        assertThat(printed.lines())
                .containsSubsequence("resuming from phase 0 on 2 of 3 nodes", "checkpoint saved at phase 10")
                .anyMatch(line -> line.matches("resuming from phase [123]0 on 1 of 3 nodes"));
    }

    @Test
    void anArrayThatWasFilledBeforeThePhasesIsSavedAtOnceAndReplacedOnResume() {
        for (String faults : List.of(dies(1, 4), "")) {
            try (Tempo tempo = start(3, faults)) {
                Keyed<Long, Tally> tallies = fill(Tally.array(tempo, "tallies"));
                tempo.compute(counting(15, self -> tallies));
                assertCounted(tallies, 15);
            }
        }
        assertThat(printed.lines())
                .containsSubsequence(
                        "checkpoint saved at phase 0",
                        "resuming from phase 0 on 2 of 3 nodes",
                        "resuming from phase 10");
    }

    @Test
    void workFromBeforeThePhasesDoesNotReachTheElementsOfAResume() {
        for (int run = 0; run < 2; run++) {
            try (Tempo tempo = start(2, "")) {
                Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
                tempo.spawn(1, filler -> {
                    filler.sleep(Duration.ofMillis(50));
                    fill(tallies);
                });
                assertCounted(tempo.compute(counting(15, self -> tallies)), 15);
            }
        }
        assertThat(printed.lines()).contains("resuming from phase 10");
    }

    @Test
    void aLossUnwindsAConditionThatWaitsForTheElements() {
        try (Tempo tempo = start(2, dies(1, 50))) {
            assertCounted(tempo.compute(counting(3).until(PhasesTest::isTooLarge)), 3);
            assertThat(tempo.now()).isLessThan(Duration.ofMillis(200));
        }
        assertThat(printed.lines()).contains("resuming from phase 0 on 1 of 2 nodes");
    }

    /** Takes 30 ms, during which it waits for the last node. */
    private static boolean isTooLarge(Keyed<Long, Tally> tallies) {
        tallies.at(Long.MAX_VALUE).work(Duration.ofMillis(30), 0);
        tallies.at(Long.MAX_VALUE).remove();
        return tallies.size() > KEYS;
    }

    @Test
    void aValueThatWasSharedBeforeThePhasesOutlastsRollbacksAndIsSavedOnlyOnce() throws IOException {
        int tableBytes = 1 << 20;
        for (int phases = 20; phases <= 60; phases += 20) {
            try (Tempo tempo = start(3, dies(2, 6))) {
                Shared<byte[]> table = tempo.share(new byte[tableBytes]);
                long total = tempo.compute(Phases.<Long>of(phases, self -> 0L, (self, sum, phase) -> {
                    self.sleep(Duration.ofMillis(1));
                    return sum + self.fork(1, child -> table.get().length).await();
                }));
                assertThat(total).isEqualTo((long) phases * tableBytes);
            }
            assertThat(printed.lines()).anyMatch(line -> line.endsWith("on 2 of 3 nodes"));
            try (Stream<Path> files = Files.list(saved(phases))) {
                assertThat(files.mapToLong(file -> file.toFile().length()).sum())
                        .isBetween((long) tableBytes, tableBytes * 11L / 10);
            }
        }
    }

    @Test
    void phasesCannotStartOverWithoutAValueThatTheyBeganWith() {
        try (Tempo tempo = start(2, dies(1, 5))) {
            Shared<String> greeting = tempo.share("hello");
            assertThatThrownBy(() -> tempo.compute(Phases.of(1, self -> greeting.get(), (self, text, phase) -> {
                        greeting.release();
                        self.sleep(Duration.ofMillis(20));
                        return text;
                    })))
                    .isInstanceOf(CheckpointException.class)
                    .hasMessageContaining("shared#1 is released or lost");
        }
    }

    @Test
    void theAddressOfAnElementWithAVeryLongKeyIsSaved() {
        String key = "\ud83d\ude00".repeat(40_000);
        for (int run = 0; run < 2; run++) {
            try (Tempo tempo = start(1, "")) {
                Keyed<String, Runnable> tasks = tempo.keyed(Runnable.class, KeyedSpec.named("tasks"), self -> () -> {});
                ChareProxy address = Actors.addressOf(tasks.at(key));
                ChareProxy saved = tempo.compute(Phases.of(10, self -> address, (self, state, phase) -> state));
                assertThat(saved).isEqualTo(address);
            }
        }
        assertThat(printed.lines()).contains("resuming from phase 10");
    }

    @Test
    void aDamagedCheckpointGivesWayToTheOneBefore() throws IOException {
        runCounting(2, "", 20);
        try (Stream<Path> parts = Files.list(saved(20))) {
            Path elements = parts.filter(file -> file.getFileName().toString().matches("part-[1-9].*"))
                    .findFirst()
                    .orElseThrow();
            Files.write(elements, new byte[8], StandardOpenOption.WRITE);
        }
        printed.lines();
        runCounting(3, "", 22);
        assertThat(printed.lines())
                .anyMatch(line -> line.contains("is damaged"))
                .contains("resuming from phase 10");
    }

    @Test
    void aCheckpointThatDoesNotFitIsRefusedAndLeftAsItIs() throws IOException {
        try (Tempo tempo = start(1, "")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            tempo.compute(counting(10, self -> fill(tallies)));
        }
        Map<Path, String> before = contents();
        assertRefused("it is at phase 10, and this run ends at phase 9", tempo -> tempo.compute(counting(9)));
        assertRefused(
                "this run is for \"more\"", tempo -> tempo.compute(counting(10).describedAs("more")));
        assertRefused("tallies was made before the phases", tempo -> tempo.compute(counting(10)));
        assertRefused("has made a keyed array other that the checkpoint lacks", tempo -> {
            Tally.array(tempo, "tallies");
            Tally.array(tempo, "other");
            tempo.compute(counting(10));
        });
        assertRefused("tallies[1] had the position 1, and now has 2", tempo -> {
            tempo.keyed(Tally.class, KeyedSpec.<Long>named("tallies").locatedBy(key -> 2 * key), Tally.Simple::new);
            tempo.compute(counting(10));
        });
        assertThat(contents()).isEqualTo(before);
    }

    private void assertRefused(String reason, Consumer<Tempo> program) {
        try (Tempo tempo = start(1, "")) {
            assertThatThrownBy(() -> program.accept(tempo))
                    .isInstanceOf(CheckpointException.class)
                    .hasMessageContaining(reason);
        }
    }

    @Test
    void whatACheckpointCannotHoldIsNamed() {
        assertCannotSave(
                "chare#1 is still alive on node 1, and waits for \"passed\"",
                (self, tallies) -> self.spawn(1, chare -> chare.receive(PASSED)));
        assertCannotSave(
                "tallies[7] is in the middle of a call",
                (self, tallies) -> tallies.at(7L).run(element -> element.receive(PASSED)));
        assertCannotSave(
                "tallies[7] has a timer or a watch",
                (self, tallies) -> tallies.at(7L).run(element -> element.watch(tallies, Tag.of("ended"))));
        assertCannotSave(
                "tallies[7] cannot be saved: Cannot copy",
                (self, tallies) -> tallies.at(7L).keepThread());
    }

    private interface Mistake {
        void make(Tempo self, Keyed<Long, Tally> tallies) throws Exception;
    }

    private void assertCannotSave(String reason, Mistake mistake) {
        try (Tempo tempo = start(2, "")) {
            Phases<Keyed<Long, Tally>> phases = counting(10, self -> {
                Keyed<Long, Tally> tallies = fill(Tally.array(self, "tallies"));
                mistake.make(self, tallies);
                return tallies;
            });
            assertThatThrownBy(() -> tempo.compute(phases))
                    .isInstanceOf(CheckpointException.class)
                    .hasMessageContaining(reason);
            assertThat(saved(10)).doesNotExist();
        }
    }

    @Test
    void stepsAndPhasesFollowEachOtherButDoNotMix() {
        for (int run = 0; run < 2; run++) {
            try (Tempo tempo = start(2, "")) {
                assertCounted(tempo.compute(counting(12)), 12);
                assertThat(runRing(tempo, 12)).isEqualTo(serialRing(12));
                assertCounted(tempo.compute(counting(14)), 14);
                assertThatThrownBy(() ->
                                tempo.compute(Phases.of(1, self -> runRing(self, 1), (self, state, phase) -> state)))
                        .isInstanceOf(CheckpointException.class)
                        .hasMessageContaining("cannot run during phases");
            }
        }
        assertThat(printed.lines())
                .containsSubsequence("resuming from phase 10", "resuming from step 10", "resuming from phase 10");
    }

    @Test
    void aPhaseThatSwallowsTheUnwindingStillRollsBack() {
        try (Tempo tempo = start(2, dies(1, 5))) {
            long total = tempo.compute(Phases.<Long>of(3, self -> 0L, (self, sum, phase) -> {
                try {
                    self.sleep(Duration.ofMillis(20));
                    return sum + 1;
                } catch (ChareStoppedError unwound) {
                    return sum + 100;
                }
            }));
            assertThat(total).isEqualTo(3);
        }
    }
}
