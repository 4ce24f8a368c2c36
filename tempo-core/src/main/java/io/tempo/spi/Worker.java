package io.tempo.spi;

import io.tempo.internal.Bootstrap;

/** Starts the runtime on every node but node 0. */
public final class Worker {
    private Worker() {}

    /**
     * Runs chares for the job, and blocks until the job ends. It then closes the environment.
     *
     * @return true if node 0 closed the job or this node has left it, and false if node 0 was lost
     */
    public static boolean serve(Environment environment) {
        return Bootstrap.serve(environment);
    }
}
