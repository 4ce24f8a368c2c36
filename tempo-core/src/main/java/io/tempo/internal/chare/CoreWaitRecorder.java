package io.tempo.internal.chare;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.trace.Recorder;
import io.tempo.spi.CoreWaitListener;
import org.jspecify.annotations.Nullable;

/** Records a thread's waits for a core as those of the chare that it runs. It drops those of the runtime's own threads. */
public final class CoreWaitRecorder implements CoreWaitListener {
    private final ChareServices services;
    private final Recorder recorder;

    public CoreWaitRecorder(ChareServices services, Recorder recorder) {
        this.services = services;
        this.recorder = recorder;
    }

    @Override
    public void waitedForCore(long startNanos, long endNanos) {
        ChareRef chare = caller();
        if (chare != null) {
            recorder.waitedForCore(chare, recorder.timeOf(startNanos), recorder.timeOf(endNanos));
        }
    }

    @Override
    public void wasPreempted(long startNanos, long endNanos) {
        ChareRef chare = caller();
        if (chare != null) {
            recorder.wasPreempted(chare, recorder.timeOf(startNanos), recorder.timeOf(endNanos));
        }
    }

    private @Nullable ChareRef caller() {
        LocalChare chare = CurrentChare.exists()
                ? CurrentChare.existingOn(services.node())
                : services.hostThreads().drivenByCaller(null);
        return chare == null ? null : chare.ref;
    }
}
