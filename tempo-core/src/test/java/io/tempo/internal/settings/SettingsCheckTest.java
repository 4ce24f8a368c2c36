package io.tempo.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsCheckTest {
    private static final String MODULE_DEFAULTS = """
            tempo.cluster { port = 0, ratio = 1.0, window = 1MiB, tls = false, host = localhost, options = [] }
            tempo.cluster { patience = ${tempo.stop-timeout}, extra {}, optional = null }
            tempo.cluster { port = ${?UNSET_IN_THE_ENVIRONMENT}, host = ${?PATH}, home = ${user.home} }
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "tempo.node, tempo.nodes",
        "tempo.Nodes, tempo.nodes",
        "tempo.stopTimeout, tempo.stop-timeout",
        "tempo.limit.message-size, tempo.limits.message-size",
        "tempo.seed, tempo.simulation.seed",
        "tempo.checkpoint.dir, tempo.checkpoint.directory",
    })
    void anUnknownKeyIsRefusedWithItsLineAndTheNearestKey(String typed, String meant) {
        assertThatThrownBy(() -> load("# a comment\n" + typed + " = 1\n"))
                .isInstanceOf(ConfigException.class)
                .hasMessage("%s:2: unknown setting %s. Did you mean %s?", file(), typed, meant);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tempo.nodes                | 0          | a whole number from 1
            tempo.nodes                | 1.9        | a whole number from 1
            tempo.nodes                | three      | a whole number from 1
            tempo.nodes                | 4294967297 | a whole number from 1
            tempo.nodes                | null       | a whole number from 1
            tempo.transport            | peko       | one of auto, local, pekko, simulated
            tempo.stop-timeout         | 5min       | a duration
            tempo.stop-timeout         | -1s        | a duration
            tempo.limits.message-size  | 1KB        | a size
            tempo.limits.message-size  | 2GiB       | a size
            tempo.limits.nesting-depth | [1]        | a whole number
            tempo.simulation.seed      | 0.5        | a whole number
            tempo.limits               | 3          | a section
            """)
    void aWrongValueIsRefusedWithWhatIsAllowed(String key, String value, String allowed) {
        assertThatThrownBy(() -> load(key + " = " + value))
                .hasMessageStartingWith("%s:1: %s must be %s", file(), key, allowed)
                .hasMessageContaining(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            port     | 80   | 0.5
            ratio    | 0.5  | half
            window   | 4KiB | 4s
            tls      | on   | maybe
            host     | 5s   | [a]
            options  | [a]  | a
            patience | 1m   | 1MiB
            """)
    void theDefaultsOfAnotherModuleShowWhatItsKeysTake(String name, String right, String wrong) throws IOException {
        Files.writeString(folder.resolve("reference.conf"), MODULE_DEFAULTS);
        String key = "tempo.cluster." + name;

        assertThat(load(key + " = " + right).getValue(key).origin().filename()).isEqualTo(file().toString());
        assertThatThrownBy(() -> load(key + " = " + wrong)).hasMessageContaining(key + " must be");
    }

    @Test
    void anEmptySectionAndANullDefaultTakeAnything() throws IOException {
        Files.writeString(folder.resolve("reference.conf"), MODULE_DEFAULTS);

        Config config = load("tempo.cluster { extra.a.b = 1, optional = [2], options.0 = x }");

        assertThat(config.getInt("tempo.cluster.extra.a.b")).isEqualTo(1);
        assertThat(config.getIntList("tempo.cluster.optional")).containsExactly(2);
        assertThat(config.getStringList("tempo.cluster.options")).containsExactly("x");
    }

    @Test
    void clusterKeysAreCheckedOnlyWhereTheAdapterDefinesThem() throws IOException {
        assertThat(load("tempo.cluster.prot = 1").getInt("tempo.cluster.prot")).isEqualTo(1);

        Files.writeString(folder.resolve("reference.conf"), MODULE_DEFAULTS);
        assertThatThrownBy(() -> load("tempo.cluster.prot = 1")).hasMessageEndingWith("tempo.cluster.port?");
    }

    @Test
    void theLocalTransportRefusesSeveralNodes() {
        assertThatThrownBy(() -> load("tempo { nodes = 3, transport = local }"))
                .hasMessageContaining("tempo.transport must be auto, pekko or simulated when tempo.nodes is 3");
    }

    @Test
    void everyMistakeIsReportedAtOnce() {
        assertThatThrownBy(() -> load("tempo {\n nodes = 0\n transprot = local\n}\nTempo.nodes = 2"))
                .hasMessageContainingAll(":2: tempo.nodes must be", ":3: unknown setting", ":5: unknown section Tempo");
    }

    @Test
    void numbersMayComeAsTextAndOtherKeysAreLeftAlone() {
        Config overrides = ConfigFactory.parseMap(Map.of("tempo.nodes", "1", "solver.tempo", "fast"));

        assertThat(Settings.load(overrides, getClass().getClassLoader()).getString("solver.tempo"))
                .isEqualTo("fast");
    }

    @Test
    void aByteOrderMarkAndWindowsLineEndsChangeNothing() throws IOException {
        assertThat(load("\uFEFFtempo {\r\n simulation.seed = 7\r\n}\r\n").getLong("tempo.simulation.seed"))
                .isEqualTo(7);
    }

    @Test
    void aUtf16FileIsRefusedInsteadOfIgnored() throws IOException {
        Files.writeString(file(), "tempo.nodes = 3", UTF_16);

        assertThatThrownBy(this::loadFile).hasMessageContainingAll(file().toString(), "Save the file as UTF-8");
    }

    private Config load(String text) throws IOException {
        Files.writeString(file(), text);
        return loadFile();
    }

    private Config loadFile() throws IOException {
        URL[] classPath = {folder.toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(classPath, getClass().getClassLoader())) {
            return Settings.load(ConfigFactory.parseFile(file().toFile()), loader);
        }
    }

    private Path file() {
        return folder.resolve("job.conf");
    }
}
