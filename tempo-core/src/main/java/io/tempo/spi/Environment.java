package io.tempo.spi;

import com.typesafe.config.Config;

/**
 * Everything that a transport supplies to one node of a job. The node owns the wire and the scheduler, and closes them
 * when it is done.
 *
 * @param jobId the same on all nodes; it tells this job's proxies from those of another
 * @param config the job's resolved settings, the same on all nodes
 * @param classLoader what loads the program's classes
 * @param scheduler threads and time
 * @param wire the connection to the other nodes
 * @param process where the node's stop signals come from
 */
public record Environment(
        int jobId, Config config, ClassLoader classLoader, Scheduler scheduler, Wire wire, NodeProcess process) {
    /** For a node that leaves signals to the application around it. */
    public Environment(int jobId, Config config, ClassLoader classLoader, Scheduler scheduler, Wire wire) {
        this(jobId, config, classLoader, scheduler, wire, NodeProcess.HOSTED);
    }

    /** Returns this environment for a node that handles the stop signals of this JVM. */
    public Environment withSignals() {
        return new Environment(jobId, config, classLoader, scheduler, wire, NodeProcess.ofThisJvm());
    }
}
