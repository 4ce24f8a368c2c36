package io.tempo.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.CheckpointException;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointTest extends WithCheckpoints {
    @ParameterizedTest
    @CsvSource({"1, 4", "3, 2", "4, 1", "2, 9"})
    void aJobResumesOnAnyNumberOfNodes(int first, int second) {
        assertThat(runRing(first, 35)).isEqualTo(serialRing(35));
        assertThat(printed.lines())
                .containsExactly(
                        "checkpoint saved at step 10", "checkpoint saved at step 20", "checkpoint saved at step 30");
        assertThat(folder.toFile().list())
                .containsExactlyInAnyOrder("lock", "checkpoint-000000020", "checkpoint-000000030");

        assertThat(runRing(second, 40)).isEqualTo(serialRing(40));
        assertThat(printed.lines()).containsExactly("resuming from step 30", "checkpoint saved at step 40");
        assertThat(runRing(first, 40)).isEqualTo(serialRing(40));
        assertThat(printed.lines()).containsExactly("resuming from step 40");
    }

    @Test
    void aPeriodSavesByTheClock() {
        try (Tempo tempo = Tempo.start(ConfigFactory.parseMap(Map.of(
                "tempo.transport",
                "simulated",
                "tempo.simulation.report",
                false,
                "tempo.checkpoint.period",
                "1h",
                "tempo.checkpoint.directory",
                folder.toString())))) {
            tempo.compute(2, Steps.<Integer>of(7, self -> 0, (self, state, step) -> {
                self.sleep(Duration.ofMinutes(25));
                return state;
            }));
        }
        assertThat(printed.lines()).containsExactly("checkpoint saved at step 3", "checkpoint saved at step 6");
    }

    @Test
    void eachArrayOfAProgramHasCheckpointsOfItsOwn() {
        for (int run = 0; run < 2; run++) {
            printed.lines();
            try (Tempo tempo = start(2, "")) {
                assertThat(runRing(tempo, 15)).isEqualTo(serialRing(15));
                assertThat(runRing(tempo, 25)).isEqualTo(serialRing(25));
            }
        }
        assertThat(printed.lines()).containsExactly("resuming from step 10", "resuming from step 20");
    }

    @Test
    void anyChangedByteCutOrMissingFileFallsBackToTheOneBefore() throws IOException {
        runRing(2, 25);
        Random random = new Random(8);
        for (String name : List.of("manifest", "part-0", "part-3")) {
            Path file = checkpoint(20).resolve(name);
            for (int trial = 0; trial < 20; trial++) {
                byte[] bytes = Files.readAllBytes(file);
                int at = random.nextInt(bytes.length);
                bytes[at] ^= (byte) (1 << random.nextInt(8));
                switch (trial) {
                    case 0 -> Files.delete(file);
                    case 1, 2 -> Files.write(file, Arrays.copyOf(bytes, trial == 1 ? 0 : at));
                    default -> Files.write(file, bytes);
                }
                printed.lines();
                assertThat(runRing(2, 25)).isEqualTo(serialRing(25));
                assertThat(printed.lines())
                        .satisfiesExactly(
                                line -> assertThat(line)
                                        .startsWith("warning: the checkpoint " + checkpoint(20) + " is damaged: ")
                                        .contains(name),
                                line -> assertThat(line).isEqualTo("resuming from step 10"),
                                line -> assertThat(line).isEqualTo("checkpoint saved at step 20"));
            }
        }
    }

    private void assertRefused(String reason, Consumer<Tempo> program) throws IOException {
        Map<Path, String> before = contents();
        try (Tempo tempo = start(2, "")) {
            assertThatThrownBy(() -> program.accept(tempo))
                    .isInstanceOf(CheckpointException.class)
                    .hasMessageContaining(reason);
        }
        assertThat(contents()).isEqualTo(before);
    }

    @Test
    void aCheckpointOfSomethingElseIsRefusedAndLeftUntouched() throws IOException {
        runRing(3, 20);
        assertRefused("it has 6 members, and this array has 7", tempo -> tempo.compute(7, ring(20)));
        assertRefused(
                "this one is named \"other\"",
                tempo -> tempo.array(ArraySpec.of(6).named("other"), ring(20)));
        assertRefused("this run is for \"size 9\"", tempo -> tempo.compute(6, ring(20).describedAs("size 9")));
        assertRefused("it is at step 20, and this run ends at step 19", tempo -> tempo.compute(6, ring(19)));
        assertRefused(
                "from the program io.tempo.simulator.WithCheckpoints, and this is io.tempo.simulator.CheckpointTest",
                tempo -> tempo.compute(6, Steps.<Long>of(20, self -> 0L, (self, state, step) -> state)));
    }

    @Test
    void whenAllAreDamagedTheJobDoesNotStartOver() throws IOException {
        runRing(1, 20);
        Files.writeString(checkpoint(10).resolve("part-0"), "");
        Files.writeString(checkpoint(20).resolve("manifest"), "");
        assertRefused("every checkpoint there is damaged", tempo -> runRing(tempo, 20));
    }

    private void rewriteManifest(int step, String from, String to) throws IOException {
        Path file = checkpoint(step).resolve("manifest");
        String json = Files.readString(file).replaceFirst("crc32c \\w+\n$", "");
        assertThat(json).contains(from);
        CRC32C checksum = new CRC32C();
        checksum.update(json.replace(from, to).getBytes(UTF_8));
        Files.writeString(file, json.replace(from, to) + "crc32c %08x\n".formatted(checksum.getValue()));
    }

    @Test
    void aLaterFormatIsRefusedAndIsNoDamage() throws IOException {
        runRing(1, 20);
        rewriteManifest(20, "\"version\" : 2", "\"version\" : 3");
        assertRefused("format version 3, and this release of Tempo reads versions 1 to 2", tempo -> runRing(tempo, 20));
    }

    /** Runs a program whose state class has the given members and whose enum has the given constants. */
    private String runWithClass(Path classes, String members, String constants) throws Exception {
        Path source = Files.writeString(
                Files.createDirectories(classes).resolve("Solver.java"), """
                import io.tempo.*;
                public class Solver implements java.util.function.Function<Tempo, String> {
                    enum Phase { %s }
                    static class State { Phase phase = Phase.WARM; %s }
                    public String apply(Tempo tempo) {
                        return tempo.compute(1, Steps.of(15, self -> new State(), (self, state, step) -> {
                            state.sum += step;
                            return state;
                        }).finish((self, state) -> state.phase + " " + state.sum)).getFirst();
                    }
                }
                """.formatted(constants, members));
        assertThat(javax.tools.ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString()))
                .isZero();
        ClassLoader original = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()}, original)) {
            Thread.currentThread().setContextClassLoader(loader);
            @SuppressWarnings("unchecked")
            Function<Tempo, String> solver = (Function<Tempo, String>)
                    loader.loadClass("Solver").getConstructor().newInstance();
            try (Tempo tempo = start(2, "")) {
                return solver.apply(tempo);
            }
        } finally {
            Thread.currentThread().setContextClassLoader(original);
        }
    }

    @Test
    void aChangedStateClassIsReadIfItCanBeAndElseRefused(@TempDir Path classes) throws Exception {
        assertThat(runWithClass(classes, "long sum; Object rows = new int[1];", "COLD, WARM"))
                .isEqualTo("WARM 105");
        assertThat(runWithClass(
                        classes, "Object rows; long sum; transient int cache; void more() {}", "COLD, WARM, HOT"))
                .isEqualTo("WARM 105");
        assertThat(printed.lines()).containsExactly("checkpoint saved at step 10", "resuming from step 10");

        Map<Path, String> before = contents();
        Map.of(
                        List.of("double sum; Object rows;", "COLD, WARM"),
                                "it had [phase, long sum, rows], and now has [phase, double sum, rows]",
                        List.of("long sum; Object rows; int extra;", "COLD, WARM"), "int extra",
                        List.of("long sum; float[] rows;", "COLD, WARM"), "now has [float[] rows]",
                        List.of("long sum; Object rows;", "WARM, COLD"), "Solver$Phase has changed")
                .forEach((change, reason) -> assertThatThrownBy(
                                () -> runWithClass(classes, change.getFirst(), change.getLast()))
                        .isInstanceOf(CheckpointException.class)
                        .hasMessageContaining(reason));
        assertThat(contents()).isEqualTo(before);
    }

    @Test
    void aSaveThatFailsHalfWaySpoilsNothing() {
        Steps<Object, Object> spoiled = Steps.<Object>of(
                30, self -> 0, (self, state, step) -> step > 12 && self.index() == 3 ? self : new double[100_000]);
        try (Tempo tempo = start(2, "")) {
            assertThatThrownBy(() -> tempo.compute(4, spoiled))
                    .hasCauseInstanceOf(CheckpointException.class)
                    .hasMessageContainingAll(
                            "at step 20 cannot be saved",
                            "on node 1",
                            "A chare stays on its node",
                            "The one at step 10 is intact.");
        }
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("lock", "checkpoint-000000010");
    }

    @Test
    void aFolderServesOneJobAtATime() throws IOException {
        try (Tempo first = start(1, "")) {
            ArrayProxy running = first.array(MEMBERS, ring(1000));
            assertRefused("another job is using it", second -> runRing(second, 20));
            first.stop(running);
        }
    }

    @Test
    void aJobFailsAndKeepsItsCheckpointsOnceAnotherHasTakenTheFolderOver() {
        try (Tempo tempo = start(2, "")) {
            ArrayProxy running = tempo.array(MEMBERS, ring(1000));
            tempo.sleep(Duration.ofMillis(18));
            // A job on another host does this at its first save, if no lock has kept it out.
            assertThat(folder.toFile().listFiles((parent, name) -> name.startsWith("owner-")))
                    .singleElement()
                    .matches(File::delete);
            assertThatThrownBy(() -> tempo.join(running))
                    .hasCauseInstanceOf(CheckpointException.class)
                    .hasMessageContaining("another job has taken the folder over");
        }
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("lock", "checkpoint-000000010");
    }

    @Test
    void aFolderNameThatTheSystemForbidsIsASettingsError() {
        assertThatThrownBy(() -> Tempo.start(ConfigFactory.parseMap(Map.of("tempo.checkpoint.directory", "a\0b"))))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("tempo.checkpoint.directory is not a valid path");
    }

    @Test
    void whatAUserPutsIntoACheckpointIsNotDeletedWithIt() throws IOException {
        runRing(1, 10);
        Files.writeString(checkpoint(10).resolve("notes.txt"), "!");
        runRing(1, 30);
        assertThat(checkpoint(10)).doesNotExist();
        assertThat(contents().keySet()).anyMatch(file -> file.endsWith("notes.txt"));
    }

    @Test
    void aScheduleWithNoFolderIsASettingsError() {
        assertThatThrownBy(() -> Tempo.start(ConfigFactory.parseString("tempo.checkpoint.every-steps = 5")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("needs tempo.checkpoint.directory");
    }
}
