package io.tempo.internal.trace;

import io.tempo.internal.address.ChareRef;
import io.tempo.spi.Wait;

/** A wait that knows what has ended it, so that a trace can be followed from the wait to its cause. */
public interface RecordedWait extends Wait {
    /** Records this wait, which has just ended. */
    void record(Recorder recorder, ChareRef waiter, String operation, long startNanos);
}
