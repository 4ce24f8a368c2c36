package io.tempo.internal.mailbox;

import io.tempo.spi.Strand;

/** What the owner of a mailbox waits for while it is parked. */
record Expectation(long context, Patterns<?> patterns, Strand owner) {
    void wakeIfMatches(Envelope envelope) {
        if (context == envelope.context && patterns.matches(envelope)) {
            owner.wake();
        }
    }
}
