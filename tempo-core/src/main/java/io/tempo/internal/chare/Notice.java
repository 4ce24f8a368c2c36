package io.tempo.internal.chare;

/** A control message. It is a record that the codec can copy, and it carries its own meaning. */
interface Notice {
    /** Runs on the receiving node, in order with the sender's other traffic. It must not block. */
    void applyOn(Node node);

    /** Tells whether it only looks at the job, so that it does not count as something in flight. */
    default boolean isObservation() {
        return false;
    }
}
