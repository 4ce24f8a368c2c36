package io.tempo.pekko;

import com.typesafe.config.Config;
import io.tempo.spi.Environment;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wire;
import java.io.Serializable;
import java.time.Instant;

/** One run of a program. {@code salt} is random, and no secret. */
record Job(String salt, Instant start) implements Serializable {
    static Job startingNow() {
        return new Job(Secret.randomText(), Instant.now());
    }

    Environment environment(Config config, ClassLoader classLoader, Wire wire) {
        return new Environment(salt.hashCode(), config, classLoader, Scheduler.onVirtualThreads(start), wire);
    }
}
