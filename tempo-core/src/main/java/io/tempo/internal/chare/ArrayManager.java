package io.tempo.internal.chare;

import io.tempo.internal.address.Id;
import io.tempo.internal.job.Outcome;
import io.tempo.internal.sync.Signal;

/** Stops the arrays whose members can move, and reports their ends. No fixed node can do so for such a member. */
public interface ArrayManager {
    boolean manages(Id creation);

    /**
     * Fires at the end of the array, which also counts as the end of each member. By then all their messages have
     * arrived.
     */
    Signal<Outcome> ending(Id array);

    /** Stops all members, without waiting. */
    void stop(Id array);

    /** Tells whether this node may be holding back messages to managed arrays for longer than a pause between steps. */
    boolean isHoldingMessages();

    /** Returns a signal that fires after {@code ending}, once this node has delivered the creation's held messages. */
    Signal<Outcome> behindHeldMessages(Id creation, Signal<Outcome> ending);
}
