package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** Runs real processes in one folder. {@code tempo} is that of the package, unpacked under a name with spaces. */
record Shell(Path folder) {
    static final String VERSION = System.getProperty("project.version");
    static final Path UNPACKED = unpack();
    static final Path HOME = UNPACKED.resolve("tempo-" + VERSION);

    record Outcome(int exitCode, String out, String err) {
        /** Requires a success with nothing on standard error, and returns the lines printed. */
        List<String> quietLines() {
            assertThat(err).isEmpty();
            assertThat(exitCode).isZero();
            return out.lines().toList();
        }

        /** Requires this exit code with nothing on standard output, and returns the complaint. */
        String complaint(int expectedExitCode) {
            assertThat(exitCode).as(err).isEqualTo(expectedExitCode);
            assertThat(out).isEmpty();
            return err;
        }
    }

    Outcome tempo(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.addFirst(HOME.resolve("bin/tempo").toString());
        return run(command.toArray(String[]::new));
    }

    Outcome run(String... command) throws IOException, InterruptedException {
        Path out = Files.createTempFile(folder, "out", ".txt");
        Path err = Files.createTempFile(folder, "err", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        // A JVM announces these on standard error.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        try {
            process.getOutputStream().close();
            return new Outcome(process.waitFor(), Files.readString(out), Files.readString(err));
        } finally {
            process.destroyForcibly();
        }
    }

    Path write(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    private static Path unpack() {
        try {
            Path target = Path.of("target").toAbsolutePath();
            Path unpacked = target.resolve("unpacked package");
            FileUtils.deleteDirectory(unpacked.toFile());
            new Shell(target)
                    .run(
                            "tar",
                            "-xzf",
                            "tempo-" + VERSION + ".tar.gz",
                            "-C",
                            Files.createDirectory(unpacked).toString())
                    .quietLines();
            return unpacked;
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("The package cannot be unpacked.", e);
        }
    }
}
