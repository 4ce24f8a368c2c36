package io.tempo.internal.mailbox;

import io.tempo.spi.Strand;
import org.jspecify.annotations.Nullable;

/** What the owner of a mailbox waits for while it is parked. */
record Expectation(
        long context,
        Patterns<?> patterns,
        Strand owner,
        @Nullable Runnable beforeWake) {
    void wakeIfMatches(Envelope envelope) {
        if (context == envelope.context && patterns.matches(envelope)) {
            if (beforeWake != null) {
                beforeWake.run();
            }
            owner.wake();
        }
    }
}
