package io.tempo.pekko.internal.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import io.tempo.pekko.internal.config.Binding;
import io.tempo.pekko.internal.config.Secret;
import io.tempo.pekko.internal.config.TestSettings;
import java.net.InetAddress;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PekkoConfigTest {
    private static final String MAGIC = "pekko.remote.artery.advanced.tcp-magic";
    private static final Secret SECRET = new Secret("a secret of some length");
    private static final Secret OTHER_SECRET = new Secret("another secret of some length");

    private static Config configOf(String settings, Secret secret) {
        return PekkoConfig.of(
                TestSettings.of(2, settings), new Binding("node-1", InetAddress.getLoopbackAddress(), 7400, 0), secret);
    }

    @Test
    void pekkoAnnouncesTheHostAndListensOnTheAddress() {
        Config artery = configOf("", SECRET).getConfig("pekko.remote.artery");

        assertThat(artery.getString("canonical.hostname")).isEqualTo("node-1");
        assertThat(artery.getInt("canonical.port")).isEqualTo(7400);
        assertThat(artery.getString("bind.hostname"))
                .isEqualTo(InetAddress.getLoopbackAddress().getHostAddress());
    }

    @Test
    void jobsWithDifferentSecretsDifferInTheirConnectionHeaderAndSystemName() {
        assertThat(configOf("", SECRET).getStringList(MAGIC))
                .isEqualTo(configOf("", SECRET).getStringList(MAGIC))
                .doesNotContainAnyElementsOf(configOf("", OTHER_SECRET).getStringList(MAGIC));
        assertThat(PekkoConfig.systemName(SECRET))
                .isNotEqualTo(PekkoConfig.systemName(OTHER_SECRET))
                .startsWith(PekkoConfig.systemName(OTHER_SECRET).substring(0, 15));
    }

    @Test
    void pekkoFindsANodeUnreachableBeforeTempoDoes() {
        Config detector = configOf("failure-timeout = 3s", SECRET).getConfig("pekko.cluster.failure-detector");

        assertThat(detector.getDuration("acceptable-heartbeat-pause").plus(detector.getDuration("heartbeat-interval")))
                .isLessThan(Duration.ofSeconds(3));
    }

    @Test
    void theLoggerThatTheResourceNamesIsTemposOwn() {
        assertThat(configOf("", SECRET).getStringList("pekko.loggers")).containsExactly(PekkoLog.class.getName());
    }
}
