package io.tempo.internal.future;

import io.tempo.internal.job.Failure;

/** How the work behind a sent Pending has ended, in a form that can be sent. */
@SuppressWarnings("ArrayRecordComponent")
sealed interface Completion {
    record Value(byte[] encoded) implements Completion {}

    /** What {@code await} has thrown, for any reason but a {@link Failed} fork. */
    record Thrown(byte[] encoded) implements Completion {}

    /** The program has not been told of this failure until some holder awaits it. */
    record Failed(Failure failure) implements Completion {}

    record Cancelled() implements Completion {}

    /** The node that sent the Pending has ended without an answer. */
    record NodeGone(int node) implements Completion {}

    /** The node that sent the Pending no longer keeps its result. */
    record Expired(int node) implements Completion {}

    default int bytes() {
        return this instanceof Value value ? value.encoded.length : 0;
    }
}
