package io.tempo.internal.chare;

/** A control message with an answer. Both are values that the codec can copy. */
interface Request<A> {
    /** Runs on the asked node, and must not block. The answer goes behind all that the node has sent before it fires. */
    Signal<A> answerOn(Node node);

    A answerOfLostNode();

    /** As {@link ControlMessage#isObservation}, for the request and its answer. */
    default boolean isObservation() {
        return false;
    }
}
