package io.tempo.internal.steps;

import java.io.IOException;
import java.io.Serializable;

/**
 * One piece of work that the coordinator has every live node do. It is sent to the nodes, so a lambda must capture only
 * values that can be sent.
 */
public interface Phase<A> extends Serializable {
    /** Runs on a background strand, and may block. */
    A run(StepParticipants participants, BackgroundTask task) throws IOException;
}
