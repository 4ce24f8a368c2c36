package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterSettingsTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            link = udp                            | link            | one of auto, artery, direct
            log-level = loud                      | log-level       | one of off, error
            failure-timeout = 1s                  | failure-timeout | from 3 s
            port = 70000                          | port            | from 0 to 65535
            seed = localhost                      | seed            | host:port
            seed = "localhost:0"                  | seed            | host:port
            seed = "http://localhost:80"          | seed            | host:port
            seed = "localhost:7355", index = 2    | index           | Start node 2 with `tempo node`
            tls.ca-file = absent.pem              | tls.key-file    | a readable file
            seed = "localhost:1", secret-file = x | secret-file     | a readable file
            """)
    void aWrongSettingIsNamedWithWhatItShouldBe(String settings, String key, String advice) {
        assertThatThrownBy(() -> Jobs.start(2, settings))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("tempo.cluster." + key, advice);
    }

    @Test
    void aShortSecretIsRefusedWithoutBeingShown() throws IOException {
        SeededJob job = new SeededJob(2, SeededJob.secretIn(folder, "hunter2"));

        assertThatThrownBy(() -> job.startMain(""))
                .hasMessageContaining("at least 16 characters")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aSecretAloneDoesNotOpenAJobToTheNetwork() throws IOException {
        SeededJob job = new SeededJob(2, SeededJob.secretIn(folder, "a secret of some length"));

        assertThatThrownBy(() -> job.startMain("bind-host = \"0.0.0.0\""))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("beyond loopback", "tempo.cluster.tls", "trusted-network");
    }

    @Test
    void aNodeThatJoinsNeedsASeed() {
        assertThatThrownBy(() -> Jobs.serve(Jobs.overrides(2, "index = 1"))).hasMessageContaining("TEMPO_SEED");
    }
}
