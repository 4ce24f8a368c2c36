package io.tempo.simulator;

import com.typesafe.config.Config;
import io.tempo.Tempo;

public final class Seeds {
    @FunctionalInterface
    public interface Scenario {
        void run(Tempo tempo) throws Throwable;
    }

    public static Seeds of(int count, Config settings) {
        throw null;
    }

    public void run(Scenario scenario) {}

    private Seeds() {}
}
