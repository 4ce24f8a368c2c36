package io.tempo.internal.steal;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.job.Failure;
import io.tempo.internal.link.Oversized;
import org.jspecify.annotations.Nullable;

/** How a fork has ended. All but {@link Packed} can be sent. */
sealed interface ForkEnd {
    /** The result of a fork that was never stolen, as a snapshot of the codec. */
    record Packed(@Nullable Object result) implements ForkEnd {}

    @SuppressWarnings("ArrayRecordComponent")
    record Encoded(byte[] result) implements ForkEnd {}

    /** The result did not fit into the heap of a node on its way home. */
    record Dropped(Oversized result) implements ForkEnd {}

    record Failed(Failure failure) implements ForkEnd {}

    /** The fork was stopped before it had a result. */
    record Stopped(ChareRef chare) implements ForkEnd {}

    /** The fork's node is lost or is leaving, and the fork has attempts left. Its home decides whether it runs again. */
    record CutShort(ChareRef chare) implements ForkEnd {}

    record Cancelled() implements ForkEnd {}

    default @Nullable Failure failure() {
        return null;
    }

    default int encodedBytes() {
        return this instanceof Encoded encoded ? encoded.result.length : 0;
    }
}
