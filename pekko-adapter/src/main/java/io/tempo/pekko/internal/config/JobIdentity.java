package io.tempo.pekko.internal.config;

import com.typesafe.config.Config;
import io.tempo.spi.Environment;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wire;
import java.io.Serializable;
import java.time.Instant;

/** Identifies one run of a program. {@code salt} is random, but not secret. */
public record JobIdentity(String salt, Instant start) implements Serializable {
    public static JobIdentity startingNow() {
        return new JobIdentity(Secret.randomText(), Instant.now());
    }

    public Environment environment(Config config, ClassLoader classLoader, Wire wire) {
        return new Environment(salt.hashCode(), config, classLoader, Scheduler.onVirtualThreads(start), wire);
    }
}
