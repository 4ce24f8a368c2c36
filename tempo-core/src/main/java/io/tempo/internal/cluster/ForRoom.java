package io.tempo.internal.cluster;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.trace.RecordedWait;
import io.tempo.internal.trace.Recorder;

/** A sender's wait for room on a link. Its tag in a trace tells it from a wait for a slow receiver. */
record ForRoom(String links) implements RecordedWait {
    @Override
    public String describe() {
        return "for room on " + links;
    }

    @Override
    public String operation() {
        return Network.BACK_PRESSURE;
    }

    @Override
    public void record(Recorder recorder, ChareRef waiter, String operation, long startNanos) {
        recorder.waited(waiter, operation, "link", startNanos);
    }
}
