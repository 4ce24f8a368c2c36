package io.tempo.cli;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigLoadingStrategy;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.DefaultConfigLoadingStrategy;

/**
 * Lays the command line's settings over {@code application.conf}. The program calls {@code Tempo.start()} itself, so
 * they can reach it only through Config's own hook, which makes an instance of this class by name.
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
