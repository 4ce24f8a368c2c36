package io.tempo.simulator;

import com.typesafe.config.Config;
import io.tempo.spi.Environment;
import io.tempo.spi.Transport;

public final class SimulatedTransport implements Transport {
    public String name() {
        throw null;
    }

    public Environment open(Config config, ClassLoader classLoader) {
        throw null;
    }
}
