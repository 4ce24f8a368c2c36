package io.tempo.internal.chare;

import io.tempo.internal.link.Oversized;
import org.jspecify.annotations.Nullable;

/** A control message. It is a record that the codec can copy, and it carries its own meaning. */
interface ControlMessage {
    /** Runs on the receiving node, in order with the sender's other traffic. It must not block. */
    void applyOn(Node node);

    /** Tells whether it only looks at the job, so that it does not count as something in flight. */
    default boolean isObservation() {
        return false;
    }

    /** Returns what acts for it if its receiver has no room for it. With none, that fails the job. */
    default @Nullable Fallback fallback() {
        return null;
    }

    /** A short record that travels with a long notice. */
    interface Fallback {
        void applyOn(Node node, Oversized message);
    }
}
