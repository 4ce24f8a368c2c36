package io.tempo.internal.keyed;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.Key;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.job.Failure;
import org.jspecify.annotations.Nullable;

/** The control messages that more than one class of this package knows. */
final class KeyedMessages {
    private KeyedMessages() {}

    /** Asks node 0 to end an array, with a failure unless it was stopped. */
    record EndWanted(Id array, @Nullable Failure failure) implements ControlMessage {}

    /** Says that some node's elements have computed, and that their measurement is due. It goes up the tree of nodes. */
    record Busy(Id array) implements ControlMessage {}

    /**
     * One element's answer to a query.
     *
     * @param value the encoded result or failure, or null if the element does not exist
     */
    @SuppressWarnings("ArrayRecordComponent")
    record QueryResult(long ticket, Key key, byte @Nullable [] value, boolean isFailure) implements ControlMessage {}
}
