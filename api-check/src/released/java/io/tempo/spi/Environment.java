package io.tempo.spi;

import com.typesafe.config.Config;

public record Environment(int jobId, Config config, ClassLoader classLoader, Scheduler scheduler, Wire wire) {}
