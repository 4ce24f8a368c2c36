package io.tempo.internal;

import com.typesafe.config.Config;
import io.tempo.Tempo;
import io.tempo.spi.Environment;

/** Turns settings into a running node. */
public final class Bootstrap {
    private Bootstrap() {}

    @SuppressWarnings("DoNotCallSuggester")
    public static Tempo start(Config overrides) {
        throw new UnsupportedOperationException("The chare runtime is not part of this build.");
    }

    @SuppressWarnings("DoNotCallSuggester")
    public static boolean serve(Environment environment) {
        throw new UnsupportedOperationException("The chare runtime is not part of this build.");
    }
}
