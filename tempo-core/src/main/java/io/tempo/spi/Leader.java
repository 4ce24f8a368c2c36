package io.tempo.spi;

import com.typesafe.config.Config;
import io.tempo.Tempo;
import io.tempo.internal.Bootstrap;
import java.util.function.Function;

/** The runtime's entry on node 0, for a host that brings the nodes together itself. */
public final class Leader {
    private Leader() {}

    /**
     * Resolves and checks the settings as {@link Tempo#start(Config)} does, and starts node 0 in the environment that
     * {@code open} makes from them. Closing the job closes that environment.
     */
    public static Tempo start(Config overrides, ClassLoader classLoader, Function<Config, Environment> open) {
        return Bootstrap.start(overrides, classLoader, open);
    }
}
