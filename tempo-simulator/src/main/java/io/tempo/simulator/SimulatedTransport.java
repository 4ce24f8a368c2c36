package io.tempo.simulator;

import com.typesafe.config.Config;
import io.tempo.spi.Environment;
import io.tempo.spi.Transport;

/** The transport {@code simulated}. It is public only so that {@link java.util.ServiceLoader} can find it. */
public final class SimulatedTransport implements Transport {
    @Override
    public String name() {
        return "simulated";
    }

    @Override
    public Environment open(Config config, ClassLoader classLoader) {
        return new Simulation(config).open(classLoader);
    }
}
