package io.tempo.spi;

import com.typesafe.config.Config;

public interface Transport {
    String name();

    Environment open(Config config, ClassLoader classLoader);
}
