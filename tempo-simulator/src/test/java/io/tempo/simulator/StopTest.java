package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.ArrayProxy;
import io.tempo.ChareProxy;
import io.tempo.CheckpointException;
import io.tempo.DeadlockException;
import io.tempo.PeerFailedException;
import io.tempo.Phases;
import io.tempo.Steps;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checkpoints on request, and SIGTERM. These jobs save no checkpoint unless they are asked to. */
class StopTest extends WithCheckpoints {
    private static final String STOPPED = "stopped by a signal; run the same command to resume";
    private static final AtomicLong STEPS_BEGUN = new AtomicLong();

    private Tempo job(int nodes, String settings) {
        return unsaved(nodes, "checkpoint.directory = " + ConfigUtil.quoteString(folder.toString()) + "\n" + settings);
    }

    private static Tempo unsaved(int nodes, String settings) {
        return Tempo.start(ConfigFactory.parseString("tempo { transport = simulated, nodes = " + nodes
                + ", cluster.leave-timeout = 100ms, simulation { report = false, detection = 5ms }\n" + settings
                + "}"));
    }

    private static String sigterm(int node, int atMillis) {
        return "simulation.faults += { kind = sigterm, node = " + node + ", at = " + atMillis + "ms }\n";
    }

    private static void assertStops(Tempo job, Consumer<Tempo> program) {
        assertThatThrownBy(() -> {
                    try (job) {
                        program.accept(job);
                    }
                })
                .hasMessage("SIGTERM ended node 0, and the job with it.");
    }

    /** Each step takes ten milliseconds. */
    private static Steps<Long, Long> slow(int steps) {
        return Steps.of(steps, self -> 0L, (self, sum, step) -> {
            STEPS_BEGUN.incrementAndGet();
            self.sleep(Duration.ofMillis(10));
            return sum + step;
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aStopSavesAtTheNextStepAndTheResumeRepeatsNoStep(int nodes) {
        STEPS_BEGUN.set(0);

        assertStops(job(nodes, sigterm(0, 35)), tempo -> tempo.compute(3, slow(9)));
        try (Tempo tempo = job(2, "")) {
            assertThat(tempo.compute(3, slow(9))).containsExactly(36L, 36L, 36L);
        }

        assertThat(printed.lines()).containsExactly("checkpoint saved at step 4", STOPPED, "resuming from step 4");
        assertThat(STEPS_BEGUN).hasValue(3 * 9);
    }

    @Test
    void workersThatGetTheSignalFirstStayForTheCheckpoint() {
        assertStops(job(3, sigterm(1, 15) + sigterm(2, 18) + sigterm(0, 22)), tempo -> runRing(tempo, 60));

        assertThat(printed.lines()).hasSize(2).endsWith(STOPPED);
        assertThat(runRing(3, 60)).isEqualTo(serialRing(60));
    }

    /** Node 2 dies at 20 ms, and node 0 hears of that at 25 ms. */
    @ParameterizedTest
    @ValueSource(ints = {19, 20, 22, 25, 26})
    void aStopThatMeetsARecoveryStillSaves(int atMillis) {
        assertStops(job(3, "simulation." + dies(2, 20) + sigterm(0, atMillis)), tempo -> runRing(tempo, 60));

        assertThat(printed.lines()).endsWith(STOPPED);
        assertThat(runRing(3, 60)).isEqualTo(serialRing(60));
        assertThat(printed.lines().getFirst()).startsWith("resuming from step ");
    }

    @Test
    void aStopSavesArraysThatSendEachOtherNothingAtOneMoment() {
        assertStops(job(2, sigterm(0, 35)), tempo -> {
            tempo.array(MEMBERS, ring(1000));
            tempo.compute(2, slow(9));
        });

        assertThat(printed.lines())
                .hasSize(3)
                .contains("checkpoint saved at step 4")
                .endsWith(STOPPED);
    }

    @Test
    void aStopOfPhasesRepeatsNoPhase() {
        List<Long> begun = new ArrayList<>();
        Phases<Long> phases = Phases.of(9, self -> 0L, (self, sum, phase) -> {
            begun.add(phase);
            self.sleep(Duration.ofMillis(10));
            return sum + phase;
        });

        assertStops(job(3, sigterm(0, 35) + sigterm(1, 35) + sigterm(2, 35)), tempo -> tempo.compute(phases));
        try (Tempo tempo = job(1, "")) {
            assertThat(tempo.compute(phases)).isEqualTo(36);
        }

        assertThat(printed.lines()).containsExactly("checkpoint saved at phase 4", STOPPED, "resuming from phase 4");
        assertThat(begun).isEqualTo(LongStream.range(0, 9).boxed().toList());
    }

    @Test
    void aStepThatOutlastsTheTimeoutIsGivenUp() {
        assertStops(
                job(2, sigterm(0, 5)),
                tempo -> tempo.compute(2, Steps.of(3, self -> 0, (self, state, step) -> {
                    self.sleep(Duration.ofMillis(101));
                    return state;
                })));

        assertThat(printed.lines())
                .containsExactly("warning: the job is stopped by a signal, and did not save a checkpoint within"
                        + " tempo.cluster.leave-timeout.");
    }

    @Test
    void aJobWithNothingToSaveEndsAtOnce() {
        assertStops(unsaved(3, sigterm(0, 5)), tempo -> tempo.sleep(Duration.ofMillis(6)));
        assertThat(printed.lines()).isEmpty();

        assertStops(job(3, sigterm(0, 5)), tempo -> tempo.sleep(Duration.ofMillis(6)));
        assertThat(printed.lines()).singleElement().asString().endsWith("no stepped array or phases are running.");
    }

    @Test
    void aMainInAwaitShutdownDrainsWhileAllWorkersStay() {
        String all = IntStream.range(0, 3).mapToObj(node -> sigterm(node, 5000)).collect(Collectors.joining());
        try (Tempo tempo = unsaved(3, all)) {
            ChareProxy main = tempo.proxy();
            ChareProxy service = tempo.spawn(2, self -> {
                long asked = self.receive(PASSED);
                self.sleep(Duration.ofMillis(50));
                self.send(main, PASSED, asked + 1);
            });

            tempo.awaitShutdown();

            assertThat(tempo.now()).isEqualTo(Duration.ofSeconds(5));
            tempo.send(service, PASSED, 1L);
            assertThat(tempo.receive(PASSED)).isEqualTo(2);
            tempo.awaitShutdown();
            tempo.join(service);
        }
        assertThat(printed.lines()).isEmpty();
    }

    @Test
    void closingAfterADrainSavesTheArraysThatStillRun() {
        try (Tempo tempo = job(2, sigterm(0, 15))) {
            tempo.array(2, slow(100));
            tempo.awaitShutdown();
            tempo.sleep(Duration.ofMillis(30));
        }

        assertThat(printed.lines()).contains("checkpoint saved at step 2", "checkpoint saved at step 5");
    }

    /** The main chare comes to {@code awaitShutdown} before the signal, or after it. */
    @ParameterizedTest
    @CsvSource({"1, 0", "3, 0", "3, 16"})
    void closingDoesNotWaitForAStepThatWaitsForTheMainChare(int nodes, int afterMillis) {
        Steps<Long, Long> sums = Steps.of(3, self -> 0L, (self, sum, step) -> sum + self.receive(PASSED));
        try (Tempo tempo = job(nodes, "checkpoint.every-steps = 1\n" + sigterm(0, 15))) {
            tempo.sendAll(tempo.array(3, sums), PASSED, 1L);
            tempo.sleep(Duration.ofMillis(afterMillis));
            tempo.awaitShutdown();
        }

        assertThat(printed.lines())
                .anyMatch(line -> line.contains("the steps wait for a message that no chare will send"))
                .noneMatch(line -> line.contains("leave-timeout"));
        try (Tempo tempo = job(2, "")) {
            ArrayProxy resumed = tempo.array(3, sums);
            assertThat(tempo.firstStep(resumed)).isEqualTo(1);
            tempo.stop(resumed);
        }
    }

    @Test
    void aMainThatComesToAwaitShutdownAfterTheSignalDoesNotCloseTheJobUnsaved() {
        try (Tempo tempo = job(2, sigterm(0, 15))) {
            tempo.array(2, slow(100));
            tempo.sleep(Duration.ofMillis(16));
            tempo.awaitShutdown();
        }

        assertThat(printed.lines()).startsWith("checkpoint saved at step 2", STOPPED);
    }

    @Test
    void aDrainThatOutlastsTheTimeoutIsCutShort() {
        assertStops(unsaved(2, sigterm(0, 5)), tempo -> {
            tempo.awaitShutdown();
            tempo.sleep(Duration.ofMillis(100));
        });

        assertThat(printed.lines()).singleElement().asString().contains("did not close within");
    }

    @Test
    void awaitShutdownThrowsIfANodeIsLostOrNoSignalCanCome() {
        try (Tempo tempo = unsaved(2, "simulation." + dies(1, 5))) {
            assertThatThrownBy(tempo::awaitShutdown).isInstanceOf(PeerFailedException.class);
        }
        try (Tempo tempo = unsaved(1, "")) {
            assertThatThrownBy(tempo::awaitShutdown)
                    .isInstanceOf(TempoException.class)
                    .hasMessageContaining("Add a sigterm");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWorkerThatAloneGetsTheSignalHandsItsMembersOver(boolean hasCheckpoints) {
        STEPS_BEGUN.set(0);
        try (Tempo tempo = hasCheckpoints ? job(3, sigterm(2, 25)) : unsaved(3, sigterm(2, 25))) {
            assertThat(tempo.compute(3, slow(9))).containsExactly(36L, 36L, 36L);
            assertThat(tempo.liveNodes()).containsExactly(0, 1);
        }

        assertThat(printed.lines())
                .startsWith("node 2 got a stop signal")
                .endsWith("node 2 has left; the job has 2 nodes");
        assertThat(STEPS_BEGUN).hasValue(3 * 9);
    }

    @Test
    void aWorkerWithAChareThatCannotMoveEndsAfterACheckpoint() {
        try (Tempo tempo = job(3, sigterm(2, 25))) {
            ChareProxy resident = tempo.spawn(2, self -> self.receive(PASSED));

            assertThat(tempo.compute(3, slow(20))).containsExactly(190L, 190L, 190L);
            assertThatThrownBy(() -> tempo.join(resident)).hasMessageContaining("SIGTERM ended it");
        }

        assertThat(String.join("\n", printed.lines()))
                .containsSubsequence(
                        "Node 2 cannot hand its work over: ",
                        "chare#1",
                        "checkpoint saved at step 8",
                        "warning: node 2 is lost: SIGTERM ended it",
                        "resuming from step 8 on 2 of 3 nodes");
    }

    /** Node 2 begins its handover at 30 ms, and its member moves at about 40 ms. */
    @ParameterizedTest
    @ValueSource(ints = {30, 35, 40, 41, 45})
    void aStopThatMeetsAHandoverStillSaves(int atMillis) {
        STEPS_BEGUN.set(0);

        assertStops(job(3, sigterm(2, 20) + sigterm(0, atMillis)), tempo -> tempo.compute(3, slow(9)));
        assertThat(printed.lines()).contains(STOPPED);

        try (Tempo tempo = job(2, "")) {
            assertThat(tempo.compute(3, slow(9))).containsExactly(36L, 36L, 36L);
        }
        assertThat(STEPS_BEGUN).hasValue(3 * 9);
    }

    @ParameterizedTest
    @CsvSource({"1, 25, 3", "3, 25, 3", "3, 0, 1", "3, 85, 9"})
    void checkpointReturnsWhenTheNextStepIsOnDisk(int nodes, int afterMillis, int step) {
        try (Tempo tempo = job(nodes, "")) {
            ArrayProxy array = tempo.array(3, slow(9));
            tempo.sleep(Duration.ofMillis(afterMillis));

            tempo.checkpoint();

            assertThat(checkpoint(step)).isDirectory();
            tempo.join(array);
        }
        assertThat(printed.lines()).containsExactly("checkpoint saved at step " + step);
    }

    @Test
    void checkpointSaysWhyItCannotSave() {
        try (Tempo tempo = unsaved(1, "")) {
            assertThatThrownBy(tempo::checkpoint)
                    .isInstanceOf(CheckpointException.class)
                    .hasMessageContaining("tempo.checkpoint.directory");
        }
        try (Tempo tempo = job(2, "")) {
            assertThatThrownBy(tempo::checkpoint).hasMessageContaining("no stepped array or phases are running");

            tempo.array(2, slow(1).finish((self, sum) -> {
                self.sleep(Duration.ofMillis(20));
                return sum;
            }));
            tempo.sleep(Duration.ofMillis(20));
            assertThatThrownBy(tempo::checkpoint).hasMessageContaining("have ended first");

            ArrayProxy unsavable = tempo.array(2, Steps.<Object>of(9, self -> 0, (self, state, step) -> new Thread()));
            assertThatThrownBy(tempo::checkpoint)
                    .isInstanceOf(CheckpointException.class)
                    .hasMessageContaining("Thread");
            assertThatThrownBy(() -> tempo.join(unsavable)).hasCauseInstanceOf(CheckpointException.class);
        }
    }

    @Test
    void aCheckpointThatWaitsForItsCallerIsNoSilentHang() {
        try (Tempo tempo = job(2, "")) {
            assertThatThrownBy(() -> tempo.compute(Phases.of(1, self -> 0, (self, state, phase) -> {
                        self.checkpoint();
                        return state;
                    })))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("a phase cannot call it");

            tempo.array(2, Steps.of(3, self -> 0L, (self, state, step) -> self.receive(PASSED)));
            assertThatThrownBy(tempo::checkpoint)
                    .isInstanceOf(DeadlockException.class)
                    .hasMessageContaining("for a checkpoint");
        }
    }

    @Test
    void aStopNamesWhatThePhasesCannotSave() {
        assertStops(
                job(2, sigterm(0, 15)),
                tempo -> tempo.compute(
                        Phases.of(9, self -> self.spawn(1, idle -> idle.receive(PASSED)), (self, chare, phase) -> {
                            self.sleep(Duration.ofMillis(10));
                            return chare;
                        })));

        assertThat(printed.lines()).singleElement().asString().contains("The checkpoint at phase 2 cannot be saved");
    }
}
