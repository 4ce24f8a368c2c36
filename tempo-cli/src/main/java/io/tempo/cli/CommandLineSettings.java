package io.tempo.cli;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigLoadingStrategy;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.DefaultConfigLoadingStrategy;

/**
 * Makes the command line's settings override {@code application.conf}. The program calls {@code Tempo.start()} itself,
 * so the only way to pass them is Typesafe Config's loading strategy. Config creates this class from its name.
 */
public final class CommandLineSettings implements ConfigLoadingStrategy {
    private static volatile Config chosen = ConfigFactory.empty();

    static void install(Config settings) {
        chosen = settings;
        System.setProperty("config.strategy", CommandLineSettings.class.getName());
        ConfigFactory.invalidateCaches();
    }

    @Override
    public Config parseApplicationConfig(ConfigParseOptions options) {
        return chosen.withFallback(new DefaultConfigLoadingStrategy().parseApplicationConfig(options));
    }
}
