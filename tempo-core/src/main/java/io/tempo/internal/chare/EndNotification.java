package io.tempo.internal.chare;

import io.tempo.Ended;
import io.tempo.TempoProxy;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.job.Failure;
import org.jspecify.annotations.Nullable;

/**
 * The message of a {@code watch} while it is in the mailbox. The failure's cause is decoded only when it is received.
 */
public record EndNotification(TempoProxy watched, @Nullable Failure failure) {
    public Ended open(NodeContext node) {
        return new Ended(watched, failure == null ? null : failure.cause(node));
    }
}
