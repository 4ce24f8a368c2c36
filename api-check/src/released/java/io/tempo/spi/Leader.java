package io.tempo.spi;

import com.typesafe.config.Config;
import io.tempo.Tempo;
import java.util.function.Function;

public final class Leader {
    public static Tempo start(Config overrides, ClassLoader classLoader, Function<Config, Environment> open) {
        throw null;
    }

    public static Config settings(Config overrides, ClassLoader classLoader) {
        throw null;
    }

    public static Tempo start(Environment environment) {
        throw null;
    }

    private Leader() {}
}
