package io.tempo.internal.chare;

import io.tempo.internal.address.Id;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;

/** Answers for the arrays whose members can move, since no fixed node knows how such a member has ended. */
public interface ArrayManager {
    boolean manages(Id creation);

    /** Fires at the end of the array, which is also the end of each member. All that they sent has arrived by then. */
    Signal<Outcome> ending(Id array);

    /** Stops all members, without waiting. */
    void stop(Id array);
}
