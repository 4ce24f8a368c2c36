package io.tempo.spi;

import com.typesafe.config.Config;
import io.tempo.Tempo;
import io.tempo.internal.Bootstrap;
import io.tempo.internal.settings.Settings;
import java.util.function.Function;

/** Starts the runtime on node 0, for a host application that connects the nodes itself. */
public final class Leader {
    private Leader() {}

    /**
     * Resolves and checks the settings as {@link Tempo#start(Config)} does, and starts node 0 in the environment that
     * {@code open} makes from them. Closing the job closes that environment, and so does a start that fails.
     */
    public static Tempo start(Config overrides, ClassLoader classLoader, Function<Config, Environment> open) {
        return Bootstrap.start(overrides, classLoader, open);
    }

    /** Resolves and checks the settings once, for a host that starts many jobs with them. */
    public static Config settings(Config overrides, ClassLoader classLoader) {
        return Settings.load(overrides, classLoader);
    }

    /** Starts node 0 in an environment whose settings come from {@link #settings}, and closes it if that fails. */
    public static Tempo start(Environment environment) {
        return Bootstrap.start(environment);
    }
}
