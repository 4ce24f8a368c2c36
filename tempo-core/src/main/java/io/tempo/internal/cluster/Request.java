package io.tempo.internal.cluster;

/** A control message that has an answer. Both are values that the codec can copy. */
public interface Request<A> {
    /** Returns what the asker gets if the asked node is lost before it has answered. */
    A answerOfLostNode();

    /** As {@link ControlMessage#isObservation}, for the request and its answer. */
    default boolean isObservation() {
        return false;
    }
}
