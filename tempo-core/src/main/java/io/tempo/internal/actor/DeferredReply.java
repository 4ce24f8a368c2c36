package io.tempo.internal.actor;

import io.tempo.Pending;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.chare.PendingResult;
import io.tempo.internal.diagnosis.Subject;
import io.tempo.spi.Wait;
import org.jspecify.annotations.Nullable;

/** A reply that an actor on this node still owes, because its method has returned a {@link Pending}. */
public final class DeferredReply {
    public final Subject.DeferredReply subject;
    public final LocalChare actor;

    /** Null if it is not known what the Pending waits for. */
    public final @Nullable Wait wait;

    final Caller caller;
    private volatile boolean wasSeen;

    DeferredReply(Caller caller, LocalChare actor, Pending<?> later) {
        this.subject = new Subject.DeferredReply(caller.node(), caller.ticket(), Subject.of(actor.ref));
        this.actor = actor;
        this.caller = caller;
        this.wait = later instanceof PendingResult<?, ?> result ? result.reason() : null;
    }

    /** Tells whether an earlier scan for long waits has seen this reply. */
    public boolean wasSeen() {
        return wasSeen;
    }

    public void markSeen() {
        wasSeen = true;
    }
}
