package io.tempo.internal.stop;

import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Scheduler;
import java.util.List;
import java.util.Optional;

/** One request for a checkpoint at the next step or phase. */
public final class CheckpointRequest {
    /** Fires when the checkpoint is on disk, or with a sentence that says why there will be none. */
    final Signal<Optional<String>> answer = new Signal<>();

    private final Signal<Boolean> mayGoOn;

    CheckpointRequest(Signal<Boolean> mayGoOn) {
        this.mayGoOn = mayGoOn;
    }

    /**
     * Says that the requests' checkpoint is on disk. If node 0 is about to exit, this blocks the {@code saver}, so that no
     * step or phase begins which a resume would run again.
     */
    public static void confirm(List<CheckpointRequest> requests, Waiter saver) {
        requests.forEach(request -> request.answer.fire(Optional.empty()));
        for (CheckpointRequest request : requests) {
            if (!request.mayGoOn.hasFired()) {
                // With a deadline, however late, the wait is no part of a deadlock.
                saver.await(request.mayGoOn, () -> "for the job to stop", Scheduler.NO_DEADLINE - 1);
            }
        }
    }

    public void refuse(String reason) {
        answer.fire(Optional.of(reason));
    }

    public boolean isAnswered() {
        return answer.hasFired();
    }
}
