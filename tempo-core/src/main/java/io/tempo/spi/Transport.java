package io.tempo.spi;

import com.typesafe.config.Config;

/** A way to run a job's nodes, found with {@link java.util.ServiceLoader}. */
public interface Transport {
    /** Returns the value of {@code tempo.transport} that picks this one. */
    String name();

    /**
     * Brings up the job's nodes, and returns node 0's surroundings once all can be reached. On each other node it calls
     * {@link Worker#serve}. If it throws, it has left nothing running.
     *
     * @param config the job's resolved settings
     * @param classLoader what loads the program's classes on this node
     */
    Environment open(Config config, ClassLoader classLoader);
}
