package io.tempo.pekko.internal.join;

import io.tempo.TempoException;
import io.tempo.pekko.internal.config.Endpoint;

/**
 * Says that another node 0 answers at the seed than the one that has admitted this worker. An ActorSystem can join only one
 * Pekko cluster, so the worker needs a new one to join that job.
 */
public final class SeedRestartedException extends TempoException {
    private static final long serialVersionUID = 1;

    SeedRestartedException(Endpoint seed) {
        super("Node 0 at " + seed + " was started again while this worker joined it.");
    }
}
