package io.tempo.internal.stop;

import io.tempo.CheckpointException;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.ExternalWaiter;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Scheduler;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/**
 * On node 0, the requests for a checkpoint that have no answer yet. Whichever runs serves them: the stepped arrays or the
 * phases. A job with checkpoints never runs both at once.
 */
public final class CheckpointRequests {
    private final ChareServices chares;
    private final List<Saver> savers = new CopyOnWriteArrayList<>();

    // Guarded by this.
    private final List<Request> open = new ArrayList<>();

    private record Saver(BooleanSupplier isRunning, Runnable onRequest) {}

    /** One request for a checkpoint at the next step or phase. */
    public static final class Request {
        /** Fires when the checkpoint is on disk, or with a sentence that says why there will be none. */
        private final Signal<Optional<String>> answer = new Signal<>();

        private final Signal<Boolean> mayGoOn;

        private Request(Signal<Boolean> mayGoOn) {
            this.mayGoOn = mayGoOn;
        }

        public void refuse(String reason) {
            answer.fire(Optional.of(reason));
        }
    }

    public CheckpointRequests(ChareServices chares) {
        this.chares = chares;
    }

    /** As {@link io.tempo.Tempo#checkpoint}. */
    public void save() {
        Optional<String> refusal =
                ExternalWaiter.awaitOnAnyThread(chares, request(), Wait.in("checkpoint", () -> "for a checkpoint"));
        if (refusal.isPresent()) {
            chares.failures().throwIfJobFailed(true);
            throw new CheckpointException(refusal.get());
        }
    }

    /** Returns the {@link Request#answer} to a new request. */
    Signal<Optional<String>> request() {
        return requestAndHold(Signal.fired(true));
    }

    /** As {@link #request}. Once the checkpoint is saved, the steps or phases wait for {@code mayGoOn}. */
    Signal<Optional<String>> requestAndHold(Signal<Boolean> mayGoOn) {
        Request request = new Request(mayGoOn);
        if (!chares.node().settings().steps().savesCheckpoints()) {
            request.refuse("A checkpoint needs tempo.checkpoint.directory, which is not set.");
        } else if (add(request)) {
            savers.forEach(saver -> saver.onRequest.run());
        } else {
            request.refuse("No checkpoint is saved, because no stepped array or phases are running.");
        }
        return request.answer;
    }

    private synchronized boolean add(Request request) {
        return isAnyRunning() && open.add(request);
    }

    private boolean isAnyRunning() {
        return savers.stream().anyMatch(saver -> saver.isRunning.getAsBoolean());
    }

    /**
     * Adds the stepped arrays or the phases. Neither argument may block. Call {@link #refuseIfNothingRuns} each time that
     * {@code isRunning} has become false.
     */
    public void addSaver(BooleanSupplier isRunning, Runnable onRequest) {
        savers.add(new Saver(isRunning, onRequest));
    }

    public synchronized List<Request> unanswered() {
        open.removeIf(request -> request.answer.hasFired());
        return List.copyOf(open);
    }

    /**
     * Says that the requests' checkpoint is on disk. If node 0 is about to exit, this blocks the {@code saver}, so that no
     * step or phase begins which a resume would run again.
     */
    public static void confirm(List<Request> requests, Waiter saver) {
        requests.forEach(request -> request.answer.fire(Optional.empty()));
        for (Request request : requests) {
            if (!request.mayGoOn.hasFired()) {
                // With a deadline, however late, the wait is no part of a deadlock.
                saver.await(request.mayGoOn, () -> "for the job to stop", Scheduler.NO_DEADLINE - 1);
            }
        }
    }

    public void refuseIfNothingRuns() {
        List<Request> left;
        synchronized (this) {
            left = isAnyRunning() ? List.of() : unanswered();
        }
        left.forEach(
                request -> request.refuse("No checkpoint is saved, because the steps or phases have ended first."));
    }
}
