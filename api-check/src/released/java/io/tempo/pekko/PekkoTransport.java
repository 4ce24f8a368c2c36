package io.tempo.pekko;

import com.typesafe.config.Config;
import io.tempo.spi.Environment;
import io.tempo.spi.Transport;

public final class PekkoTransport implements Transport {
    public String name() {
        throw null;
    }

    public Environment open(Config config, ClassLoader classLoader) {
        throw null;
    }

    public static void serve(Config config, ClassLoader classLoader) {}
}
