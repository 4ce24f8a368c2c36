package io.tempo.internal.team;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.collective.base.Call;
import io.tempo.internal.link.Oversized;
import org.jspecify.annotations.Nullable;

/** A message in the mailbox of one collective call. */
sealed interface CollectiveMessage {
    /** A message of the call's algorithm, from the node with that {@code rank}. */
    @SuppressWarnings("ArrayRecordComponent")
    record Step(
            int rank,
            int number,
            Call call,
            LastArrival lastArrival,
            byte[][] parts,
            @Nullable Object array) implements CollectiveMessage {}

    /** Takes the place of a step that did not fit into this node's heap. */
    record Dropped(Oversized step) implements CollectiveMessage {}

    /** Says that the call cannot be completed, because {@code absent} has left. That address has the team's context. */
    record Abandon(ChareRef absent, long callNumber) implements CollectiveMessage, ControlMessage {}
}
