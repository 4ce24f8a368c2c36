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

    /** Tells whether messages to managed arrays may be held back on this node for longer than a pause. */
    boolean isHoldingMessages();

    /** Returns a signal that follows the end of a creation, once none of its messages is held back on this node any more. */
    Signal<Outcome> behindHeldMessages(Id creation, Signal<Outcome> ending);
}
