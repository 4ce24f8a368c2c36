package io.tempo.pekko.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

class BindingTest {
    private static final String SEEDED = "seed = \"127.0.0.1:7355\", host = 127.0.0.2, port = 7400, data-port = 7401\n";

    @Test
    void aJobWithNoSeedListensOnFreePortsOfLoopbackWhateverElseIsSet() {
        Binding binding = Binding.of(TestSettings.of(2, "bind-host = \"0.0.0.0\", port = 7400, data-port = 7401"));

        assertThat(binding.address()).isEqualTo(InetAddress.getLoopbackAddress());
        assertThat(List.of(binding.port(), binding.dataPort())).containsOnly(0);
    }

    @Test
    void nodeZeroIsReachedAtTheSeed() {
        assertThat(Binding.of(TestSettings.of(2, SEEDED)))
                .extracting(Binding::host, Binding::port, Binding::dataPort)
                .containsExactly("127.0.0.1", 7355, 7401);
    }

    @Test
    void aWorkerIsReachedAtItsOwnHostAndPorts() {
        assertThat(Binding.of(TestSettings.of(2, SEEDED + "index = 1")))
                .extracting(Binding::host, Binding::port, Binding::dataPort)
                .containsExactly("127.0.0.2", 7400, 7401);
    }

    /** The seed's address is one that is reserved for documentation, and nothing is sent there. */
    @Test
    void aWorkerOnLoopbackIsRefusedIfTheSeedIsOnAnotherHost() {
        ClusterSettings settings =
                TestSettings.of(2, "seed = \"203.0.113.1:7355\", host = localhost, index = 1, trusted-network = true");

        assertThatThrownBy(() -> Binding.of(settings))
                .hasMessageContainingAll("tempo.cluster.host", "means loopback", "bind-host");
    }
}
