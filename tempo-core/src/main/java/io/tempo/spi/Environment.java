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
 */
public record Environment(int jobId, Config config, ClassLoader classLoader, Scheduler scheduler, Wire wire) {}
