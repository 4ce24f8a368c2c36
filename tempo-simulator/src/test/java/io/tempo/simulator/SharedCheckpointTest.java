package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.Shared;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedCheckpointTest extends WithCheckpoints {
    private static final int LENGTH = 1 << 16;
    private static final Tag<Shared<long[]>> TABLE = Tag.of("table");
    private static final Duration STEP = Duration.ofMillis(1);

    private record State(Shared<long[]> table, long sum) {}

    private static long[] squares() {
        return LongStream.range(0, LENGTH).map(at -> at * at).toArray();
    }

    /** The last member shares the table, and nobody reads it before step 20. */
    private static Steps<State, Long> reader(int steps) {
        return Steps.<State>of(
                        steps,
                        self -> new State(self.bcast(15, self.index() == 15 ? self.share(squares()) : null), 0),
                        (self, state, step) -> {
                            self.sleep(STEP);
                            return step < 20
                                    ? state
                                    : new State(
                                            state.table, state.sum + state.table.get()[(int) step]);
                        })
                .finish((self, state) -> state.sum);
    }

    private static List<Long> sums(int steps) {
        return Collections.nCopies(
                16, LongStream.range(20, steps).map(at -> at * at).sum());
    }

    private List<Path> sharedFiles(int step) throws IOException {
        try (Stream<Path> files = Files.list(checkpoint(step))) {
            return files.filter(file -> file.getFileName().toString().startsWith("shared-"))
                    .toList();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void aCheckpointHoldsTheTableOnceAndResumesOnAnyNodes(int nodes) throws IOException {
        try (Tempo tempo = start(3, "")) {
            assertThat(tempo.compute(16, reader(30))).isEqualTo(sums(30));
        }
        try (Stream<Path> files = Files.list(checkpoint(30))) {
            assertThat(files.mapToLong(file -> file.toFile().length()).sum())
                    .isBetween(8L * LENGTH, 8L * LENGTH + 8192);
        }
        try (Tempo tempo = start(nodes, "")) {
            assertThat(tempo.compute(16, reader(50))).isEqualTo(sums(50));
        }
        assertThat(printed.lines()).contains("resuming from step 30");
    }

    @Test
    void theTableSurvivesTheOnlyNodeThatHeldItWheneverThatIsLost(@TempDir Path folders) {
        for (int atMillis = 1; atMillis < 30; atMillis++) {
            folder = folders.resolve("at " + atMillis);
            try (Tempo tempo = start(4, "seed = " + atMillis + "\n" + dies(3, atMillis))) {
                assertThat(tempo.compute(16, reader(30))).isEqualTo(sums(30));
            }
            assertThat(printed.lines()).anyMatch(line -> line.endsWith("on 3 of 4 nodes"));
        }
    }

    @Test
    void aDamagedTableMakesAResumeUseTheCheckpointBefore() throws IOException {
        try (Tempo tempo = start(2, "")) {
            tempo.compute(16, reader(30));
        }
        Path file = sharedFiles(30).getFirst();
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 1;
        Files.write(file, bytes);
        try (Tempo tempo = start(2, "")) {
            assertThat(tempo.compute(16, reader(40))).isEqualTo(sums(40));
        }
        assertThat(printed.lines())
                .anyMatch(line -> line.contains("shared-1-0 has the wrong checksum"))
                .contains("resuming from step 20");
        assertThat(checkpoint(20)).doesNotExist();
    }

    @Test
    void aReleasedValueIsNotSavedAndStaysReleasedInALaterJob() throws IOException {
        Steps<Shared<String>, Shared<String>> steps = Steps.of(10, self -> self.share("x"), (self, handle, step) -> {
            handle.release();
            return handle;
        });
        for (int job = 0; job < 2; job++) {
            try (Tempo tempo = start(2, "")) {
                assertThatThrownBy(tempo.compute(2, steps).getLast()::get).hasMessageContaining("has been released");
            }
        }
        assertThat(sharedFiles(10)).isEmpty();
    }

    /** The handle leaves in step 12, its node dies, and the main chare asks before or after the step has been repeated. */
    @ParameterizedTest
    @ValueSource(ints = {4, 9, 30})
    void aChareOutsideWaitsUntilARepeatedStepSharesTheValueAgain(int delayMillis) {
        try (Tempo tempo = start(3, dies(2, 16))) {
            ChareProxy main = tempo.proxy();
            ArrayProxy array = tempo.array(3, Steps.of(30, self -> 0, (self, state, step) -> {
                self.sleep(STEP);
                if (step == 12 && self.index() == 2) {
                    self.send(main, TABLE, self.share(new long[] {7}));
                }
                return state;
            }));
            Shared<long[]> table = tempo.receive(TABLE);
            assertThat(tempo.now()).isLessThan(Duration.ofMillis(16));
            tempo.sleep(Duration.ofMillis(delayMillis));
            assertThat(table.get()).containsExactly(7);
            tempo.join(array);
            assertThat(tempo.probe(TABLE)).isFalse();
        }
        assertThat(printed.lines()).contains("resuming from step 10 on 2 of 3 nodes");
    }

    @Test
    void aValueThatNoCheckpointHoldsIsLostUnlessAnotherNodeHasFetchedIt() {
        try (Tempo tempo = start(4, dies(3, 15))) {
            Shared<String> fetched =
                    tempo.fork(3, self -> self.share("fetched")).await();
            Shared<String> lost = tempo.fork(3, self -> self.share("lost")).await();
            tempo.fork(1, self -> fetched.get()).await();
            ArrayProxy array = tempo.array(2, Steps.of(40, self -> 0, (self, state, step) -> {
                self.sleep(STEP);
                return state;
            }));
            tempo.sleep(Duration.ofMillis(16));
            assertThat(fetched.get()).isEqualTo("fetched");
            assertThatThrownBy(lost::get)
                    .isInstanceOf(TempoException.class)
                    .hasMessageContaining("every node that held it is lost");
            tempo.join(array);
        }
    }

    @Test
    void aRollbackUndoesTheReleaseOfACapturedValueAndALaterCheckpointFreesIt() {
        try (Tempo tempo = start(3, dies(2, 17))) {
            Shared<long[]> table = tempo.share(new long[] {3});
            WeakReference<long[]> copy = new WeakReference<>(table.get());
            ChareProxy main = tempo.proxy();
            ArrayProxy array = tempo.array(
                    3,
                    Steps.<Long>of(45, self -> 0L, (self, sum, step) -> {
                                self.sleep(STEP);
                                if (step == 12) {
                                    table.release();
                                }
                                return step < 12 ? sum + table.get()[0] : sum;
                            })
                            .finish((self, sum) -> {
                                self.send(main, PASSED, sum);
                                return self.receive(PASSED);
                            }));
            for (int member = 0; member < 3; member++) {
                assertThat(tempo.receive(PASSED)).isEqualTo(36);
            }
            assertThatThrownBy(table::get).hasMessageContaining("has been released");
            System.gc();
            assertThat(copy.get()).isNull();
            tempo.sendAll(array, PASSED, 0L);
            tempo.join(array);
        }
        assertThat(printed.lines()).contains("resuming from step 10 on 2 of 3 nodes");
    }

    @Test
    void closingTheJobFreesItsValues() {
        Shared<long[]> table;
        try (Tempo tempo = start(1, "")) {
            table = tempo.share(new long[1]);
            assertThat(table.get()).hasSize(1);
        }
        assertThatThrownBy(table::get).isInstanceOf(IllegalStateException.class).hasMessageContaining("is closed");
        table.release();
    }
}
