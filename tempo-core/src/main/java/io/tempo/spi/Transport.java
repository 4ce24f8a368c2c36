package io.tempo.spi;

import com.typesafe.config.Config;

/** A way to run a job's nodes, found with {@link java.util.ServiceLoader}. */
public interface Transport {
    /** Returns the value of {@code tempo.transport} that picks this one. */
    String name();

    /**
     * Starts the job's nodes, blocks until all can be reached, and returns the environment of node 0. On each other
     * node it calls {@link Worker#serve}. If it throws, it has left nothing running.
     *
     * @param config the job's resolved settings
     * @param classLoader what loads the program's classes on this node
     */
    Environment open(Config config, ClassLoader classLoader);
}
