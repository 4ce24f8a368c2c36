package io.tempo.internal.actor;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.cluster.ControlMessage;
import org.jspecify.annotations.Nullable;

/**
 * What an entry method returned or threw.
 *
 * @param packed a snapshot of the result, or the throwable. If {@code isEncoded}, it is the bytes of either
 */
record Reply(long ticket, ChareRef from, @Nullable Object packed, boolean isEncoded, boolean isFailure)
        implements ControlMessage {
    /** Says which call a reply was for, if that reply does not fit into the caller's heap. */
    record Dropped(long ticket, ChareRef from) implements ControlMessage.Fallback {}

    @Override
    public Fallback fallback() {
        return new Dropped(ticket, from);
    }
}
