package io.tempo.pekko.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These tests only parse, and look up no name. */
class HostsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            alpha              | alpha
            ' Alpha.Example '  | alpha.example
            alpha.example.     | alpha.example.
            shop_worker_1      | shop_worker_1
            3f2a9c1b77de       | 3f2a9c1b77de
            bücher.example     | xn--bcher-kva.example
            LocalHost          | 127.0.0.1
            127.000.000.001    | 127.0.0.1
            ::1                | [0:0:0:0:0:0:0:1]
            [::1]              | [0:0:0:0:0:0:0:1]
            2001:DB8::0a       | [2001:db8:0:0:0:0:0:a]
            fe80::1%7          | [fe80:0:0:0:0:0:0:1%7]
            ::ffff:127.0.0.1   | 127.0.0.1
            """)
    void allSpellingsOfAHostGiveOneText(String written, String expected) {
        assertThat(Hosts.reachable(written)).isEqualTo(expected);
        String inSeed = written.contains(":") && !written.startsWith("[") ? "[" + written + "]" : written.strip();
        assertThat(Hosts.endpoint(" " + inSeed + ":7355\r\n")).isEqualTo(new Endpoint(expected, 7355, 0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            seed | ::1:7355          | "[::1]:7355"
            seed | alpha:65536       | a port from 1 to 65535
            seed | me@alpha:7355     | "host:port"
            seed | 0.0.0.0:7355      | one host that the other nodes can call
            seed | [::]:7355         | tempo.cluster.bind-host
            seed | 224.0.0.1:7355    | multicast
            seed | 127.0.0.256:7355  | four numbers from 0 to 255
            seed | 127.0.1:7355      | four numbers from 0 to 255
            seed | [:::1]:7355       | a valid IPv6 address
            seed | alpha,beta:7355   | letters, digits
            seed | alpha..lan:7355   | single dots
            seed | $HOST:7355        | letters, digits
            host | 0.0.0.0           | one host that the other nodes can call
            host | localhost:7400    | a host alone
            host | [::1]:7400        | a host alone
            host | tcp://localhost   | a host alone
            bind-host | 127.0.0.1/8  | a host alone
            bind-host | *            | letters, digits
            """)
    void whatCannotWorkIsRefusedWithItsCause(String key, String written, String cause) {
        String settings = "index = 1, seed = \"127.0.0.1:7355\", " + key + " = \"" + written + "\"";

        assertThatThrownBy(() -> Binding.of(TestSettings.of(2, settings)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("tempo.cluster." + key, cause, "\"" + written + "\"");
    }

    @Test
    void aNodeMayListenOnAllAddresses() {
        assertThat(Hosts.normalized("0")).isEqualTo("0.0.0.0");
        assertThat(Hosts.normalized("::")).isEqualTo("[0:0:0:0:0:0:0:0]");
    }
}
