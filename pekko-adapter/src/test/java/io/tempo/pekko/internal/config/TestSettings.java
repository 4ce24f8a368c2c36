package io.tempo.pekko.internal.config;

import com.typesafe.config.ConfigFactory;

/** Makes the settings of a node without starting one. */
public final class TestSettings {
    private TestSettings() {}

    /** {@code settings} are those under {@code tempo.cluster}. */
    public static ClusterSettings of(int nodes, String settings) {
        return new ClusterSettings(ConfigFactory.load(
                ConfigFactory.parseString("tempo.nodes = " + nodes + "\ntempo.cluster {\n" + settings + "\n}")));
    }
}
