package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.sync.Waiter;
import io.tempo.internal.trace.RecordedWait;
import io.tempo.internal.trace.Recorder;

/** A collective call that is under way on this node, as a chare that takes part in it sees it. */
public interface CollectiveCall extends RecordedWait {
    boolean isOver();

    /** Blocks until this non-blocking call is over, whether or not it succeeded. */
    void awaitEnd(Waiter member);

    /** Records a member's wait for this call in the profile, with the member that came last if that is known by now. */
    void record(Recorder recorder, ChareRef member, String operation, long bytes, long startNanos);

    @Override
    default void record(Recorder recorder, ChareRef member, String operation, long startNanos) {
        record(recorder, member, operation, 0, startNanos);
    }
}
