package io.tempo.pekko;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs whose nodes are started by node 0. */
@ExtendWith(NoProcessLeft.class)
class LocalJobTest {
    @Test
    void aNormalRunPrintsOnlyWhatTheProgramDoes() throws Exception {
        Process program = Jobs.launch(Programs.Greeter.class, Jobs.overrides(2, ""), Map.of());

        assertThat(program.inputReader().lines()).containsExactly("hello", "hello");
        assertThat(program.waitFor()).isZero();
    }

    @Test
    void aWorkerGetsTheSettingsTheOptionsAndTheClassPathButShowsNoSettingOnItsCommandLine(@TempDir Path folder)
            throws Exception {
        Files.writeString(folder.resolve("extra.txt"), "");
        String password = "swordfish \"é\"\n${x}".repeat(20_000);
        Thread thread = Thread.currentThread();
        ClassLoader original = thread.getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()}, original)) {
            thread.setContextClassLoader(loader);
            try (Tempo job = Tempo.start(ConfigFactory.parseMap(Map.of("app.password", password))
                    .withFallback(Jobs.overrides(2, "jvm-options += \"-Dcolour=sky blue\"")))) {
                List<Object> seen = job.fork(
                                1,
                                self -> List.<Object>of(
                                        self.config().getString("app.password"),
                                        System.getProperty("colour"),
                                        ClassLoader.getSystemResource("extra.txt") != null,
                                        System.in.read()))
                        .await();

                assertThat(seen).containsExactly(password, "sky blue", true, -1);
                assertThat(Jobs.processesOf(job).get(1).info().commandLine().orElseThrow())
                        .doesNotContain("swordfish")
                        .doesNotContainPattern("[0-9a-f]{64}");
            }
        } finally {
            thread.setContextClassLoader(original);
        }
    }

    @Test
    void linesFromSeveralNodesArriveWholeAndAllBeforeCloseReturns() {
        ByteArrayOutputStream captured = new ByteArrayOutputStream();
        PrintStream original = System.out;
        System.setOut(new PrintStream(captured, true, UTF_8));
        try (Tempo job = Jobs.start(3, "")) {
            job.join(job.group(self -> {
                for (int line = 0; line < 300 && self.node() > 0; line++) {
                    System.out.print("é".repeat(500));
                    System.out.flush();
                    System.out.println(self.node());
                }
            }));
        } finally {
            System.setOut(original);
        }

        assertThat(captured.toString(UTF_8).lines()).hasSize(600).allMatch(line -> line.matches("é{500}[12]"));
    }

    @Test
    void twoJobsRunSideBySide() throws Exception {
        var starting = Jobs.inBackground(() -> Jobs.start(2, "link = artery"));
        try (Tempo first = Jobs.start(2, "link = direct");
                Tempo second = starting.get()) {
            assertThat(Jobs.processesOf(first).get(1))
                    .isNotIn(Jobs.processesOf(second))
                    .isNotEqualTo(ProcessHandle.current());
            for (Tempo job : List.of(first, second)) {
                List<Integer> sums = job.compute(4, self -> self.allreduce(self.index(), Op.sum()));
                assertThat(sums).containsExactly(6, 6, 6, 6);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"auto, false", "pekko, true"})
    void pekkoRunsOnOneHostOnlyIfTheSettingAsksForIt(String membership, boolean runsPekko) {
        try (Tempo job = Jobs.start(2, "membership = " + membership)) {
            Pending<Boolean> hasPekkoThreads = job.fork(
                    1,
                    self -> Thread.getAllStackTraces().keySet().stream()
                            .anyMatch(thread -> thread.getName().contains("pekko")));
            assertThat(hasPekkoThreads.await()).isEqualTo(runsPekko);
        }
    }

    @Test
    void aWorkerThatNeverGetsToTempoIsNamedAtTheJoinTimeout(@TempDir Path folder) {
        String pause =
                "jvm-options = [\"-XX:+UnlockDiagnosticVMOptions\", \"-XX:+PauseAtStartup\", \"-XX:PauseAtStartupFile="
                        + folder.resolve("paused") + "\"]";
        assertThatThrownBy(() -> Jobs.start(2, "join-timeout = 1s, " + pause))
                .isInstanceOf(TempoException.class)
                .hasMessage("Node 1 did not join within 1 s (tempo.cluster.join-timeout).");
    }

    @Test
    void aWorkerThatCannotStartIsNamedWithItsExitCode() {
        assertThatThrownBy(() -> Jobs.start(2, "jvm-options = [\"-XX:+NoSuchOption\"]"))
                .isInstanceOf(TempoException.class)
                .hasMessage("Node 1 is lost: its JVM ended with exit code 1.");
    }
}
