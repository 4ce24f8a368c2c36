package io.tempo.internal.recovery;

import io.tempo.internal.actor.Caller;
import io.tempo.internal.address.Id;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.messaging.EncodedMessage;
import org.jspecify.annotations.Nullable;

/**
 * A message from a member or child of a stepped array to a chare that may be outside the array. It carries what the
 * receiver's node needs to recognise a repeat.
 *
 * @param fingerprint a hash of the tag and the value
 * @param hasReadClock whether the array's chares on the sender's node have called {@code now}
 * @param caller where the reply goes, if the message is a call with a result
 */
public record Output(
        Id array,
        Origin origin,
        long fingerprint,
        boolean isFromTimer,
        boolean hasReadClock,
        @Nullable Caller caller,
        int fromNode,
        EncodedMessage message)
        implements ControlMessage {}
