package io.tempo.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConfigIT extends InFolder {
    @Test
    void eachSettingIsShownWithItsOrigin() throws Exception {
        shell.write("job.conf", "tempo.nodes = 2\ninclude \"more.conf\"\nsolver.steps = 9\n");
        shell.write("more.conf", "\ntempo.stop-timeout = 7s");

        List<String> lines = shell.tempo(
                        "config", "--config", "./job.conf", "--nodes", "4", "-Dtempo.simulation.seed=5")
                .quietLines();

        assertThat(lines)
                .map(line -> line.replaceAll(" +", " "))
                .contains(
                        "solver.steps = 9 # ./job.conf:3",
                        "tempo.nodes = 4 # --nodes",
                        "tempo.stop-timeout = \"7s\" # ./more.conf:2",
                        "tempo.simulation.seed = \"5\" # system properties")
                .anyMatch(line -> line.matches("tempo.transport = \"auto\" # tempo-core-.*reference.conf:\\d+"));
    }

    @Test
    void everyExampleInThePackagePassesTheCheck() throws Exception {
        File[] examples = Shell.HOME.resolve("conf").toFile().listFiles((conf, name) -> name.endsWith(".conf"));

        assertThat(examples)
                .isNotEmpty()
                .allSatisfy(example -> assertThat(shell.tempo("config", "--config", example.toString())
                                .quietLines())
                        .anyMatch(line -> line.contains("# " + example)));
    }

    @Test
    void secretsAreMasked() throws Exception {
        shell.write("job.conf", """
                db.password = hunter2
                tls.key-store-password = hunter2
                tempo.store.url = "jdbc:postgresql://127.0.0.1/shop?password=hunter2"
                """);

        assertThat(shell.tempo("config", "--config", "job.conf", "-Dapi.token=hunter2")
                        .quietLines())
                .anyMatch(line -> line.startsWith("db.password = \"********\""))
                .noneMatch(line -> line.contains("hunter2"));
    }

    @Test
    void aMistakeInAFileStopsASampleBeforeItStarts() throws Exception {
        shell.write("job.conf", "tempo {\n  node = 3\n}");

        assertThat(shell.tempo("sample", "ring", "--config", "job.conf").complaint(2))
                .isEqualToIgnoringNewLines("job.conf:2: unknown setting tempo.node. Did you mean tempo.nodes?");
    }

    @Test
    void aSettingOutsideTheTempoSectionDrawsAWarning() throws Exception {
        shell.write("job.conf", "steps = ${nodes}\nnodes = 3");

        Shell.Outcome outcome = shell.tempo("config", "--config", "job.conf");

        assertThat(outcome.exitCode()).isZero();
        assertThat(outcome.err().lines())
                .containsExactly("job.conf:2: warning: Tempo does not read nodes. Did you mean tempo.nodes?");
    }

    @Test
    void aFileThatWouldBeReadAsOneLongCommentIsRefused() throws Exception {
        shell.write("job.conf", "# three nodes\rtempo.nodes = 3\r");

        assertThat(shell.tempo("config", "--config", "job.conf").complaint(2)).contains("CR alone");
    }

    @Test
    void aUtf16FileIsRefusedByName() throws Exception {
        Files.writeString(shell.folder().resolve("job.conf"), "tempo {\r\n nodes = 3\r\n}\r\n", UTF_16);

        assertThat(shell.tempo("config", "--config", "job.conf").complaint(2)).contains("job.conf: not UTF-8");
    }
}
