package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.CheckpointException;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Shared;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Resumes with another member count. The program's cells end with values that do not depend on that count. */
class ResizeTest extends WithCheckpoints {
    private static final int CELLS = 20;
    private static final Tag<Long> NOTE = Tag.of("note");
    private static final Tag<long[]> RESULT = Tag.of("result");

    private static int firstCell(int member, int members) {
        return CELLS * member / members;
    }

    private static long[] own(Member self, long[] all) {
        return Arrays.copyOfRange(all, firstCell(self.index(), self.size()), firstCell(self.index() + 1, self.size()));
    }

    private static long[] start(Member self) {
        return own(self, LongStream.range(0, CELLS).toArray());
    }

    private static long[] step(Member self, long[] cells, long step) {
        self.sleep(Duration.ofMillis(1));
        return next(cells, self.allreduce(Arrays.stream(cells).sum(), Op.<Long>sum()), step);
    }

    private static long[] next(long[] cells, long sum, long step) {
        return Arrays.stream(cells).map(cell -> 31 * cell + (sum >>> 3) + step).toArray();
    }

    private static long[] joined(List<long[]> blocks) {
        return blocks.stream().flatMapToLong(Arrays::stream).toArray();
    }

    private static long[] serial(int steps) {
        long[] cells = LongStream.range(0, CELLS).toArray();
        for (int step = 0; step < steps; step++) {
            cells = next(cells, Arrays.stream(cells).sum(), step);
        }
        return cells;
    }

    private static Steps<long[], long[]> fixed(int steps) {
        return Steps.of(steps, ResizeTest::start, ResizeTest::step);
    }

    private static Steps<long[], long[]> resizable(int steps) {
        return fixed(steps).resizedBy((self, saved) -> own(self, joined(saved)));
    }

    private <R> List<R> run(int nodes, int members, Steps<?, R> steps) {
        try (Tempo tempo = start(nodes, "")) {
            return tempo.compute(members, steps);
        }
    }

    private void assertRefused(Consumer<Tempo> program, String... reasons) throws IOException {
        Map<Path, String> before = contents();
        try (Tempo tempo = start(2, "")) {
            assertThatThrownBy(() -> program.accept(tempo))
                    .isInstanceOf(CheckpointException.class)
                    .hasMessageContainingAll(reasons);
        }
        assertThat(contents()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({"3, 12, 2, 7", "1, 1, 4, 25", "4, 25, 1, 1", "4, 6, 9, 2"})
    void anyMemberCountResumesOnAnyNodeCount(int oldNodes, int oldMembers, int nodes, int members) {
        try (Tempo tempo = start(oldNodes, "")) {
            tempo.compute(ArraySpec.of(oldMembers).roundRobin(), fixed(25));
        }
        printed.lines();

        assertThat(joined(run(nodes, members, resizable(35)))).isEqualTo(serial(35));
        assertThat(printed.lines())
                .containsExactly(
                        "resizing steps#1 from " + oldMembers + " to " + members + " members",
                        "resuming from step 20",
                        "checkpoint saved at step 30");

        assertThat(joined(run(oldNodes, members, fixed(35).resizedBy((self, saved) -> new long[0]))))
                .isEqualTo(serial(35));
        assertThat(printed.lines()).containsExactly("resuming from step 30");
    }

    @Test
    void theOtherFunctionsMayBeGivenLaterAndACheckpointOfTheLastStepIsResized() {
        run(2, 5, fixed(20).describedAs("cells"));
        Steps<long[], Integer> lengths =
                resizable(20).until(cells -> false).describedAs("cells").finish((self, cells) -> cells.length);
        assertThat(run(2, 4, lengths)).containsExactly(5, 5, 5, 5);
    }

    @Test
    void withoutTheFunctionTheRefusalNamesIt() throws IOException {
        run(2, 12, fixed(10));
        assertRefused(
                tempo -> tempo.compute(7, fixed(20)), "it has 12 members, and this array has 7", "Steps.resizedBy");
        assertRefused(tempo -> tempo.compute(7, resizable(20).describedAs("other")), "this run is for \"other\"");
    }

    @Test
    void anUnreadMessageIsRefusedOnlyForAnotherCount() throws IOException {
        runRing(3, 10);
        Steps<Long, Long> steps = ring(20).resizedBy((self, saved) -> 0L);
        assertRefused(
                tempo -> tempo.compute(4, steps),
                "member 0 has not received \"passed\" from steps#1[5]",
                "Resume with 6 members");
        assertThat(run(2, MEMBERS, steps)).isEqualTo(serialRing(20));
    }

    private record Counted(int member) implements Serializable {
        static final AtomicInteger decoded = new AtomicInteger();

        private Object readResolve() {
            decoded.incrementAndGet();
            return this;
        }
    }

    @Test
    void aStateIsReadOnlyWhenAskedForAndIsNotKept() {
        Steps<Counted, Counted> steps = Steps.of(10, self -> new Counted(self.index()), (self, state, step) -> state);
        run(3, 12, steps);
        Counted.decoded.set(0);
        List<Integer> read = new ArrayList<>();
        run(1, 1, steps.resizedBy((self, saved) -> {
            assertThat(saved).hasSize(12);
            read.add(Counted.decoded.get());
            assertThat(saved.get(7)).isEqualTo(new Counted(7)).isNotSameAs(saved.get(7));
            read.add(Counted.decoded.get());
            assertThatThrownBy(() -> saved.get(12)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> saved.set(0, null)).isInstanceOf(UnsupportedOperationException.class);
            return new Counted(0);
        }));
        assertThat(read).containsExactly(0, 2);
    }

    @Test
    void theListCannotBeKept() {
        Steps<Object, Object> steps = Steps.<Object>of(10, self -> 0, (self, state, step) -> state);
        run(1, 2, steps);
        assertThatThrownBy(() -> run(1, 3, steps.resizedBy((self, saved) -> saved)))
                .hasMessageContaining("Take the states that you need out of the list");
        List<List<Object>> kept = new ArrayList<>();
        run(1, 1, steps.resizedBy((self, saved) -> kept.add(saved)));
        assertThatThrownBy(() -> kept.getFirst().getFirst())
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("only until the function of Steps.resizedBy returns");
    }

    @Test
    void aFunctionThatFailsLosesNothing() throws IOException {
        run(2, 4, fixed(10));
        Map<Path, String> before = contents();
        assertThatThrownBy(() -> run(2, 5, fixed(20).resizedBy((self, saved) -> saved.get(self.index()))))
                .isInstanceOf(ChareFailedException.class)
                .hasRootCauseInstanceOf(IndexOutOfBoundsException.class);
        assertThat(contents()).isEqualTo(before);
    }

    @Test
    void aFileThatVanishesDuringTheResizeFailsTheArrayWithItsName() {
        run(1, 4, fixed(10));
        Path part = checkpoint(10).resolve("part-0");
        assertThatThrownBy(() -> run(1, 1, fixed(20).resizedBy((self, saved) -> {
                    Files.delete(part);
                    return saved.get(2);
                })))
                .hasCauseInstanceOf(CheckpointException.class)
                .hasMessageContainingAll("The state of member 2 cannot be read", "part-0 is missing");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 7, 12})
    void damageFallsBackToACheckpointOfYetAnotherCount(int members) throws IOException {
        run(2, 12, fixed(10));
        run(2, 7, resizable(20));
        Path part = checkpoint(20).resolve("part-0");
        byte[] bytes = Files.readAllBytes(part);
        bytes[5] ^= 1;
        Files.write(part, bytes);
        printed.lines();

        assertThat(joined(run(3, members, resizable(25)))).isEqualTo(serial(25));
        assertThat(printed.lines()).contains("resuming from step 10").anyMatch(line -> line.contains("is damaged"));
    }

    @Test
    void oldNamesAreDroppedAndTheFunctionMayRegisterNewOnes() {
        Steps<Integer, Integer> steps = Steps.of(
                10,
                self -> {
                    self.register("member " + self.index(), self.proxy());
                    return 0;
                },
                (self, state, step) -> state);
        run(2, 5, steps);
        Steps<Integer, Long> named = steps.resizedBy((self, saved) -> {
                    self.register("member " + (self.index() + 1), self.proxy());
                    return 0;
                })
                .finish((self, state) -> IntStream.range(0, 5)
                        .filter(index ->
                                self.find("member " + index, Duration.ZERO).isPresent())
                        .count());
        assertThat(run(3, 2, named)).containsExactly(2L, 2L);
    }

    @Test
    void aSendToAMemberThatNoLongerExistsThrows() {
        Steps<ChareProxy, ChareProxy> steps = Steps.of(10, Member::proxy, (self, state, step) -> state);
        run(2, 6, steps);
        try (Tempo tempo = start(2, "")) {
            ChareProxy gone = tempo.compute(2, steps.resizedBy((self, saved) -> {
                        assertThatThrownBy(() -> self.send(saved.getLast(), NOTE, 1L))
                                .hasMessageContaining("There is no member 5");
                        return saved.getLast();
                    }))
                    .getFirst();
            assertThatThrownBy(() -> tempo.send(gone, NOTE, 1L)).hasMessageContaining("There is no member 5");
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Weighted(long[] cells, Shared<Long> old, Shared<Long> fresh) {}

    /** Its resize function does much that a rollback must undo: it reports, forks, moves, shares and releases. */
    private static Steps<Weighted, Boolean> busy(int steps, ChareProxy main) {
        return Steps.<Weighted>of(
                        steps,
                        self -> new Weighted(start(self), self.share(7L), self.share(0L)),
                        (self, state, step) -> {
                            Shared<Long> passing = self.share(step);
                            assertThat(List.of(state.old.get(), state.fresh.get(), passing.get()))
                                    .containsExactly(7L, 0L, step);
                            passing.release();
                            return new Weighted(step(self, state.cells, step), state.old, state.fresh);
                        })
                .resizedBy((self, saved) -> {
                    Weighted first = saved.get(self.index());
                    Shared<Long> fresh = self.share(first.fresh.get());
                    first.fresh.release();
                    self.send(main, NOTE, (long) self.index());
                    self.fork(child -> {
                                child.sleep(Duration.ofMillis(1));
                                child.send(main, NOTE, -1L);
                                return true;
                            })
                            .await();
                    self.moveTo(self.index() % 2);
                    long[] all = joined(saved.stream().map(Weighted::cells).toList());
                    return new Weighted(own(self, all), first.old, fresh);
                })
                .finish((self, state) -> {
                    self.send(main, RESULT, state.cells);
                    return true;
                });
    }

    private void runBusy(int nodes, int members, int steps, String simulation, Long... notes) {
        try (Tempo tempo = start(nodes, simulation)) {
            ArrayProxy array = tempo.array(members, busy(steps, tempo.proxy()));
            List<long[]> blocks = new ArrayList<>();
            array.forEach(member -> blocks.add(tempo.receive(RESULT.from(member))));
            tempo.join(array);
            assertThat(joined(blocks)).isEqualTo(serial(steps));
            List<Long> received = new ArrayList<>();
            while (tempo.probe(Match.any())) {
                received.add(tempo.receive(NOTE));
            }
            assertThat(received).containsExactlyInAnyOrder(notes);
        }
    }

    @Test
    void aWorkerMayBeLostAtAnyMomentAfterAResizedResume(@TempDir Path folders) {
        List<String> all = new ArrayList<>();
        for (int micros = 50; micros < 20_000; micros += micros < 3_000 ? 150 : 1_300) {
            folder = folders.resolve("at " + micros);
            runBusy(3, 6, 10, "");
            printed.lines();
            String fault = "detection = 200us, faults += { kind = dead-node, node = 2, at = " + micros + "us }";
            runBusy(3, 3, 29, fault, 0L, 1L, 2L, -1L, -1L, -1L);
            all.addAll(printed.lines());
        }
        assertThat(all)
                .contains("resuming from step 10 on 2 of 3 nodes", "resuming from step 20 on 2 of 3 nodes")
                .noneMatch(line -> line.startsWith("warning") && !line.contains(" is lost"));
    }

    /** Runs two arrays. From the given step on, the first member of the second sends to that of the first. */
    private static long[] runPair(Tempo tempo, int members, int steps, int firstSend) {
        ChareProxy main = tempo.proxy();
        ArrayProxy first = tempo.array(
                members,
                Steps.<long[]>of(steps, ResizeTest::start, (self, cells, step) -> {
                            if (step >= firstSend && self.index() == 0) {
                                assertThat(self.receive(NOTE)).isEqualTo(step);
                            }
                            return step(self, cells, step);
                        })
                        .resizedBy((self, saved) -> own(self, joined(saved)))
                        .finish((self, cells) -> {
                            self.send(main, RESULT, cells);
                            return true;
                        }));
        ArrayProxy second = tempo.array(2, Steps.<long[]>of(steps, ResizeTest::start, (self, cells, step) -> {
            if (step >= firstSend && self.index() == 0) {
                self.send(first.at(0), NOTE, step);
            }
            return step(self, cells, step);
        }));
        List<long[]> blocks = new ArrayList<>();
        first.forEach(member -> blocks.add(tempo.receive(RESULT.from(member))));
        tempo.join(first);
        tempo.join(second);
        return joined(blocks);
    }

    @Test
    void anArrayOfACutIsRefusedWithTheCause() throws IOException {
        try (Tempo tempo = start(2, "")) {
            runPair(tempo, 6, 15, 0);
        }
        assertRefused(tempo -> runPair(tempo, 4, 15, 0), "saved together with others", "Resume with 6 members");
    }

    @Test
    void anArrayMayJoinACutAfterItsResizeAndRecoverAtAnyMoment(@TempDir Path folders) {
        for (int micros = 8_000; micros < 16_000; micros += 250) {
            folder = folders.resolve("at " + micros);
            try (Tempo tempo = start(2, "")) {
                runPair(tempo, 6, 10, 12);
            }
            try (Tempo tempo =
                    start(3, "detection = 50us, faults += { kind = dead-node, node = 2, at = " + micros + "us }")) {
                assertThat(runPair(tempo, 4, 30, 12)).isEqualTo(serial(30));
            }
        }
    }
}
