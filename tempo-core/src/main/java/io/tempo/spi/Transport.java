package io.tempo.spi;

import com.typesafe.config.Config;
import io.tempo.TempoException;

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

    /**
     * Makes this JVM a worker of a job whose node 0 runs elsewhere, and blocks until the job ends or the worker has left it.
     *
     * @throws TempoException if the worker cannot join, or node 0 is lost
     */
    default void join(Config config, ClassLoader classLoader) {
        throw new TempoException("No worker can join a job of the transport \"" + name() + "\".");
    }
}
