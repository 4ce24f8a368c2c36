package io.tempo.contract;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.Tempo;
import java.util.stream.Stream;

/** The ways of running a job that the contract holds for. */
enum Setup {
    ONE_JVM,
    /** Three nodes in this JVM, on a wire that delays and loses frames, to provoke the races that loopback hides. Its
     * trees are chains, so that one node relays for another. */
    ROUGH_WIRE,
    /** Three JVMs as node 0 starts them by default, with no Pekko. */
    THREE_JVMS,

    /** Three JVMs that form a Pekko cluster, as those on several hosts do. */
    PEKKO_CLUSTER,
    /** Each test under many seeds, on three simulated nodes whose links lose frames, are reset and slow down. */
    SIMULATED;

    static final Config FAULTS = ConfigFactory.parseString("""
        tempo.simulation {
          frame-loss = 0.02
          resets = 0.005
          faults = [{ kind = slow-link, node = 1, factor = 5, at = 1ms, for = 5ms }]
        }
        """);

    static final Config CHAINS = ConfigFactory.parseString("tempo.tree-fan-out = 1");

    /** Returns all, or those that the property {@code setups} lists. */
    static Stream<Setup> chosen() {
        String names = System.getProperty("setups");
        return names == null ? Stream.of(values()) : Stream.of(names.split(",")).map(Setup::valueOf);
    }

    boolean hasThreeJvms() {
        return this == THREE_JVMS || this == PEKKO_CLUSTER;
    }

    Tempo start(String settings) {
        // Workers that live for seconds start much sooner without the optimising compiler.
        Config config = ConfigFactory.parseString(settings
                + "\ntempo.cluster.jvm-options = [\"-XX:TieredStopAtLevel=1\"]\ntempo.nodes = "
                + (this == ONE_JVM ? 1 : 3) + (this == PEKKO_CLUSTER ? "\ntempo.cluster.membership = pekko" : ""));
        return this == ROUGH_WIRE ? new InProcessCluster(config.withFallback(CHAINS)).tempo() : Tempo.start(config);
    }
}
