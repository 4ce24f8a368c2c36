package io.tempo.internal.recovery;

import io.tempo.internal.actor.Caller;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.Ref;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.codec.value.Fingerprint;
import io.tempo.internal.messaging.EncodedMessage;
import org.jspecify.annotations.Nullable;

/**
 * A message from a member or child of a stepped array to a chare that may be outside the array. It carries what the
 * receiver's node needs to recognise a repeat.
 *
 * @param fingerprint a hash of the tag and the value
 * @param timerNumber for a timer's first tick, how many timers the sender had set for this receiver in this step, with
 *     this one. Otherwise 0
 * @param hasReadClock whether the array's chares on the sender's node have called {@code now}
 * @param caller where the reply goes, if the message is a call with a result
 */
public record Output(
        Id array,
        Origin origin,
        long fingerprint,
        boolean isFromTimer,
        long timerNumber,
        boolean hasReadClock,
        @Nullable Caller caller,
        int fromNode,
        EncodedMessage message)
        implements ControlMessage {
    /** Returns a hash of the origin and the receiver, which is the same on every node. Timers have one of their own. */
    long channel() {
        Ref target = message.target();
        long creation = Fingerprint.mix(target.id().creator(), target.id().counter());
        long receiver = Fingerprint.mix(creation, target instanceof ChareRef chare ? chare.index() : -1);
        long sender = Fingerprint.mix(origin.path(), isFromTimer ? 1 : 0);
        return Fingerprint.mix(Fingerprint.mix(sender, receiver), message.context());
    }

    Output asFirstTick(long number) {
        return new Output(array, origin, fingerprint, true, number, hasReadClock, caller, fromNode, message);
    }
}
