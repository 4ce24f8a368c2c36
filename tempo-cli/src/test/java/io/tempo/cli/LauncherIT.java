package io.tempo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** The script {@code bin/tempo}, in a package and in a source tree. */
class LauncherIT extends InFolder {
    private static final String VERSION_LINE = "Tempo " + Shell.VERSION;

    @Test
    void thePackageIsOneFolderAndRunsThroughALink() throws Exception {
        Path link = Files.createSymbolicLink(shell.folder().resolve("t"), Shell.HOME.resolve("bin/tempo"));
        Shell.Outcome outcome = shell.run(link.toString(), "--version");
        Files.delete(link);

        assertThat(Shell.UNPACKED.toFile().list()).containsExactly("tempo-" + Shell.VERSION);
        assertThat(outcome.quietLines()).containsExactly(VERSION_LINE);
    }

    @Test
    void everyUserCanReadThePackagesJars() throws Exception {
        // The archive is listed, since unpacking applies the umask.
        String archive = Path.of("target/tempo-" + Shell.VERSION + ".tar.gz")
                .toAbsolutePath()
                .toString();

        assertThat(shell.run("tar", "-tvzf", archive).quietLines())
                .filteredOn(line -> line.endsWith(".jar"))
                .isNotEmpty()
                .allMatch(line -> line.startsWith("-rw-r--r--"));
    }

    @Test
    void thePackageHoldsTheJavadocOfThePublicApi() {
        Path api = Shell.HOME.resolve("docs/api");

        assertThat(api.resolve("tempo-core/io/tempo/Tempo.html")).isRegularFile();
        assertThat(api.resolve("tempo-core/io/tempo/internal")).doesNotExist();
        assertThat(api.resolve("pekko-adapter/io/tempo/pekko/PekkoTempo.html")).isRegularFile();
        assertThat(api.resolve("tempo-simulator/index.html")).isRegularFile();
    }

    @Test
    void aSourceTreeIsBuiltOnlyWhenItsJarsAreMissingOrStale() throws Exception {
        Path source = sourceTree("mkdir -p tempo-cli/target/lib; cp '" + Shell.HOME + "'/lib/* tempo-cli/target/lib");

        Shell.Outcome first = shell.run("bin/tempo", "--version");
        assertThat(first.out().lines()).containsExactly(VERSION_LINE);
        assertThat(first.err().lines()).containsExactly("Building Tempo...");

        assertThat(shell.run("bin/tempo", "--version").quietLines()).containsExactly(VERSION_LINE);

        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(60)));
        assertThat(shell.run("bin/tempo", "--version")).isEqualTo(first);
    }

    @Test
    void aFailedBuildIsShownAndNothingRuns() throws Exception {
        sourceTree("exit 1");

        assertThat(shell.run("bin/tempo", "--version").complaint(1)).contains("what Maven says");
    }

    /** Lays out a tree whose build is the given script, and returns its one source file. */
    private Path sourceTree(String build) throws IOException {
        FileUtils.copyDirectory(
                Shell.HOME.resolve("bin").toFile(),
                shell.folder().resolve("bin").toFile());
        shell.write("bin/build", "#!/bin/sh\necho what Maven says\n" + build);
        for (String script : new String[] {"bin/build", "bin/tempo"}) {
            Files.setPosixFilePermissions(shell.folder().resolve(script), PosixFilePermissions.fromString("rwx------"));
        }
        shell.write("pom.xml", "");
        shell.write("module/pom.xml", "");
        return shell.write("module/src/main/A.java", "");
    }
}
