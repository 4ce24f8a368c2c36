package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Op;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs {@code bin/tempo run --restarts} with a program that ends in each possible way. */
class RestartsIT extends InFolder {
    private static final String CLASSES =
            Path.of("target/test-classes").toAbsolutePath().toString();

    private final List<Process> started = new ArrayList<>();

    /** Takes six steps. Its argument says what node 0 does in step 3 of a job that has not resumed. */
    public static final class Counter {
        private Counter() {}

        public static void main(String[] args) {
            String mishap = args[0];
            try (Tempo tempo = Tempo.start()) {
                Steps<Long, Long> steps = Steps.of(6, self -> 0L, (self, sum, step) -> {
                    if (self.index() == 0 && step == 0) {
                        System.setProperty("is-first-run", "true");
                    }
                    if (self.index() == 0
                            && step == 3
                            && (Boolean.getBoolean("is-first-run") || mishap.equals("always"))) {
                        suffer(mishap);
                    }
                    return sum + self.allreduce(step, Op.sum());
                });
                System.out.println(tempo.compute(2, steps) + " on " + tempo.nodes());
            }
        }

        private static void suffer(String mishap) throws InterruptedException {
            switch (mishap) {
                case "exit" -> System.exit(137);
                case "wait" -> {
                    System.out.println("waiting");
                    Thread.sleep(Long.MAX_VALUE);
                }
                default -> Runtime.getRuntime().halt(9);
            }
        }
    }

    @AfterEach
    void endProcesses() {
        for (Process process : started) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }

    private Process start(String command, String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(
                                Stream.of(
                                        Shell.HOME.resolve("bin/tempo").toString(),
                                        command,
                                        "--jvm=-XX:TieredStopAtLevel=1",
                                        "--classpath",
                                        CLASSES,
                                        "-Dtempo.checkpoint.directory=saved",
                                        "-Dtempo.checkpoint.every-steps=2"),
                                Stream.of(arguments))
                        .toList())
                .directory(shell.folder().toFile())
                .redirectErrorStream(true);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("TEMPO_SECRET", "the secret of this test");
        started.add(builder.start());
        return started.getLast();
    }

    private static void awaitLine(String line, Process process) {
        assertThat(process.inputReader().lines().anyMatch(line::equals))
                .as(line)
                .isTrue();
    }

    /** The port is below those that the system hands out, so that none takes it while node 0 is down. */
    static int freePort() throws IOException {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 30_000);
            try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return free.getLocalPort();
            } catch (BindException taken) {
                // Try another.
            }
        }
    }

    @Test
    void aWorkerRejoinsTheSuccessorOfAKilledNodeZero() throws Exception {
        String seed = "-Dtempo.cluster.seed=127.0.0.1:" + freePort();
        String patience = "-Dtempo.cluster.failure-timeout=30s";
        Process worker = start("node", seed, patience, "-Dtempo.cluster.index=1");
        Process job = start("run", seed, patience, "--nodes=2", "--restarts", "1", Counter.class.getName(), "wait");
        awaitLine("waiting", job);

        job.children().forEach(ProcessHandle::destroyForcibly);

        assertThat(job.inputReader().lines())
                .containsSubsequence(
                        "node 0 has died with exit code 137; restart 1 of 1", "resuming from step 2", "[30, 30] on 2");
        assertThat(job.waitFor()).isZero();
        assertThat(worker.inputReader().lines()).contains("Node 1 waits for node 0 to start again.");
        assertThat(worker.waitFor()).isZero();
    }

    @Test
    void theRestartsRunOut() throws Exception {
        Process job = start("run", "--restarts=1", Counter.class.getName(), "always");

        assertThat(job.inputReader().lines())
                .endsWith(
                        "node 0 has died with exit code 9; restart 1 of 1",
                        "resuming from step 2",
                        "node 0 has died with exit code 9, and no restart is left");
        assertThat(job.waitFor()).isEqualTo(9);
    }

    @Test
    void aProgramThatExitsIsNotRestartedWhateverItsCode() throws Exception {
        Process job = start("run", "--restarts=1", Counter.class.getName(), "exit");

        assertThat(job.inputReader().lines()).endsWith("checkpoint saved at step 2");
        assertThat(job.waitFor()).isEqualTo(137);
    }

    @Test
    void sigtermIsPassedOnAndEndsTheCommandEvenIfTheStepNeverDoes() throws Exception {
        Process job = start("run", "--restarts=1", "-Dtempo.cluster.leave-timeout=1s", Counter.class.getName(), "wait");
        awaitLine("waiting", job);

        job.toHandle().destroy();

        assertThat(job.inputReader().lines()).noneMatch(line -> line.contains("restart"));
        assertThat(job.waitFor()).isEqualTo(143);
    }

    @Test
    void restartsNeedCheckpoints() throws Exception {
        assertThat(shell.tempo("sample", "pi", "--restarts", "2").complaint(2))
                .isEqualToIgnoringNewLines("--restarts needs tempo.checkpoint.directory, which is not set.");
    }
}
