package io.tempo.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigResolveOptions;
import io.tempo.Member;
import io.tempo.Tempo;
import io.tempo.pekko.PekkoTransport;
import io.tempo.spi.Leader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.ParseResult;

/** The settings, settings files, commands and flags of release 0.1.0 are still accepted. Never shorten their lists. */
class ReleasedUsageTest {
    private static final String JOB =
            "--nodes 2 --config a.conf -Dkey=value -Dflag --profile --trace t.json --jvm -Xmx1g --jvm=-ea";

    private final ClassLoader loader = getClass().getClassLoader();

    @TempDir
    private Path folder;

    static Stream<String> settings() throws IOException {
        return entriesOf("settings.txt");
    }

    static Stream<String> faults() throws IOException {
        return settings().filter(line -> line.startsWith("tempo.simulation.faults"));
    }

    static Stream<String> commands() throws IOException {
        return entriesOf("commands.txt");
    }

    private static Stream<String> entriesOf(String list) throws IOException {
        return IOUtils.resourceToString("/released-0.1.0/" + list, UTF_8)
                .lines()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"));
    }

    @ParameterizedTest
    @MethodSource("settings")
    void aSettingIsAccepted(String line) throws IOException {
        assertAccepted(ConfigFactory.parseString(line));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void aSimulatedFaultIsAccepted(String line) {
        String simulated = "\ntempo { nodes = 2, transport = simulated, simulation.report = false }";
        try (Tempo tempo = Tempo.start(ConfigFactory.parseString(line + simulated))) {
            assertThat(tempo.<Integer>compute(2, Member::node)).containsExactly(0, 1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"kubernetes", "mpirun", "slurm", "strict", "three-nodes", "two-hosts"})
    void aSettingsFileIsAccepted(String name) throws Exception {
        Path file = Path.of(
                getClass().getResource("/released-0.1.0/conf/" + name + ".conf").toURI());
        Config launcher = ConfigFactory.parseString("""
                OMPI_COMM_WORLD_SIZE = "2", OMPI_COMM_WORLD_RANK = "1"
                SLURM_NTASKS = "2", SLURM_PROCID = "1", SLURMD_NODENAME = localhost
                """);
        Config settings = SettingsFile.parse(file).resolveWith(launcher, ConfigResolveOptions.noSystem());

        assertThat(Leader.settings(settings, loader).entrySet()).containsAll(settings.entrySet());
        // The certificates that one file names exist only in its pods.
        assertAccepted(settings.withoutPath("tempo.cluster.tls"));
    }

    private void assertAccepted(Config overrides) throws IOException {
        Config settings = Leader.settings(overrides, loader);
        assertThat(settings.entrySet()).containsAll(overrides.entrySet());

        // A worker checks all of tempo.cluster, and only then refuses a short secret, before it opens any port.
        Path secret = Files.writeString(folder.resolve("secret"), "short");
        Config refused = ConfigFactory.parseMap(Map.of("tempo.cluster.secret-file", secret.toString()))
                .withFallback(settings);
        assertThatThrownBy(() -> PekkoTransport.serve(refused, loader))
                .hasMessageContaining(
                        settings.getString("tempo.cluster.seed").isEmpty()
                                ? "a node needs node 0's"
                                : "a secret of at least 16 characters");
    }

    @ParameterizedTest
    @MethodSource("commands")
    void aCommandLineIsAccepted(String line) {
        ParseResult parsed =
                TempoCommand.commandLine().parseArgs(line.replace("JOB", JOB).split(" ", -1));

        // After --help, picocli lets an unknown word pass.
        assertThat(parsed.asCommandLineList())
                .allSatisfy(
                        command -> assertThat(command.getUnmatchedArguments()).isEmpty());
    }
}
