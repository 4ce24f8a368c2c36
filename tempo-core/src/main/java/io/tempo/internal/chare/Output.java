package io.tempo.internal.chare;

import io.tempo.internal.address.Id;
import org.jspecify.annotations.Nullable;

/**
 * A message from a chare that a rollback undoes, to one that it may leave as it is.
 *
 * @param fingerprint a hash of the tag and the value
 * @param hasReadClock whether the array's chares on the sender's node have called {@code now}
 * @param caller where the reply goes, if the message is a call with a result
 */
record Output(
        Id array,
        Origin origin,
        long fingerprint,
        boolean isFromTimer,
        boolean hasReadClock,
        @Nullable Caller caller,
        int fromNode,
        EncodedMessage message) {
    /** The node that waits for the replies to a call, and the call's number there. */
    record Caller(int node, long ticket) {}
}
