package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Kills real JVMs of the samples that save checkpoints. */
class RecoveryIT extends InFolder {
    private static String[] jacobi(int nodes, int everySteps) {
        return onNodes(nodes, everySteps, "jacobi", "--size", "200", "--steps", "6000");
    }

    private static String[] onNodes(int nodes, int everySteps, String... sample) {
        return Stream.of(
                        Stream.of(Shell.HOME.resolve("bin/tempo").toString(), "sample"),
                        Stream.of(sample),
                        Stream.of("--nodes", "" + nodes, "--jvm", "-XX:TieredStopAtLevel=1"),
                        Stream.of(
                                "-Dtempo.checkpoint.directory=saved state",
                                "-Dtempo.checkpoint.every-steps=" + everySteps))
                .flatMap(words -> words)
                .toArray(String[]::new);
    }

    private static String skipTo(String prefix, BufferedReader lines) throws IOException {
        StringBuilder skipped = new StringBuilder();
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            if (line.startsWith(prefix)) {
                return line;
            }
            skipped.append('\n').append(line);
        }
        throw new AssertionError("No line starts with \"" + prefix + "\":" + skipped);
    }

    private Process start(String... command) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(shell.folder().toFile()).redirectErrorStream(true);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return builder.start();
    }

    private static void kill(Process job) throws InterruptedException {
        job.children().forEach(ProcessHandle::destroyForcibly);
        job.destroyForcibly().waitFor();
    }

    @Test
    void amrEndsWithTheSameBitsOnThreeJvmsAfterTheDeathOfAWorker() throws Exception {
        String checksum =
                shell.tempo("sample", "amr", "--depth", "5").quietLines().getLast();
        assertThat(checksum).matches("checksum [0-9a-f]{16}");
        Process job = start(onNodes(3, 20, "amr", "--depth", "5"));
        try {
            skipTo("checkpoint saved at phase 40", job.inputReader());
            job.children().findFirst().orElseThrow().destroyForcibly();
            assertThat(skipTo("resuming from phase", job.inputReader())).endsWith("0 on 2 of 3 nodes");
            assertThat(skipTo("checksum", job.inputReader())).isEqualTo(checksum);
            assertThat(job.waitFor()).isZero();
        } finally {
            kill(job);
        }
    }

    @Test
    void jacobiSurvivesTheDeathOfAWorkerThenOfTheJobAndAFullDisk() throws Exception {
        String checksum = shell.tempo("sample", "jacobi", "--size", "200", "--steps", "6000", "--png", "plate.png")
                .quietLines()
                .getLast();
        assertThat(checksum).matches("checksum [0-9a-f]{16}");
        assertThat(javax.imageio.ImageIO.read(
                                shell.folder().resolve("plate.png").toFile())
                        .getWidth())
                .isEqualTo(200);

        Process job = start(jacobi(3, 100));
        try {
            skipTo("checkpoint saved at step 200", job.inputReader());
            job.children().findFirst().orElseThrow().destroyForcibly();
            assertThat(skipTo("resuming from step", job.inputReader())).endsWith("00 on 2 of 3 nodes");
            skipTo("checkpoint saved", job.inputReader());
        } finally {
            kill(job);
        }

        // A limit on the size of files refuses a write as a full disk does.
        Shell.Outcome full = shell.run(
                Stream.concat(Stream.of("bash", "-c", "ulimit -f 100; exec \"$@\"", "-"), Arrays.stream(jacobi(1, 100)))
                        .toArray(String[]::new));
        assertThat(full.exitCode()).isOne();
        assertThat(full.err())
                .contains("cannot be saved in", "File too large", "is intact.")
                .doesNotContain("\tat ");

        Shell.Outcome resumed = shell.run(jacobi(2, 5000));
        assertThat(resumed.err()).startsWith("resuming from step ").doesNotContain("damaged");
        assertThat(resumed.out().lines()).endsWith(checksum);
        assertThat(resumed.exitCode()).isZero();
    }
}
