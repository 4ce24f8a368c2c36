package io.tempo.internal.stop;

import io.tempo.CheckpointException;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.ExternalWaiter;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * On node 0, the requests for a checkpoint that have no answer yet. Whichever runs serves them: the stepped arrays or the
 * phases. A job with checkpoints never runs both at once.
 */
public final class CheckpointRequests {
    private final ChareServices chares;
    private volatile Runnable listener = () -> {};

    // Guarded by this.
    private final List<CheckpointRequest> open = new ArrayList<>();
    private int runs;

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

    /** Returns the {@link CheckpointRequest#answer} to a new request. */
    Signal<Optional<String>> request() {
        return requestAndHold(Signal.fired(true));
    }

    /** As {@link #request}. Once the checkpoint is saved, the steps or phases wait for {@code mayGoOn}. */
    Signal<Optional<String>> requestAndHold(Signal<Boolean> mayGoOn) {
        CheckpointRequest request = new CheckpointRequest(mayGoOn);
        if (!chares.node().settings().steps().savesCheckpoints()) {
            request.refuse("A checkpoint needs tempo.checkpoint.directory, which is not set.");
        } else if (add(request)) {
            listener.run();
        } else {
            request.refuse("No checkpoint is saved, because no stepped array or phases are running.");
        }
        return request.answer;
    }

    private synchronized boolean add(CheckpointRequest request) {
        return runs > 0 && open.add(request);
    }

    /** Sets what runs after each new request. It must not block. */
    public void onRequest(Runnable action) {
        listener = action;
    }

    public synchronized List<CheckpointRequest> unanswered() {
        open.removeIf(CheckpointRequest::isAnswered);
        return List.copyOf(open);
    }

    /** Notes that a stepped array or a run of phases has begun. */
    public synchronized void countRunning() {
        runs++;
    }

    /** Undoes {@link #countRunning}, and refuses the open requests if nothing is left to serve them. */
    public void countEnded() {
        List<CheckpointRequest> left;
        synchronized (this) {
            left = --runs == 0 ? unanswered() : List.of();
        }
        left.forEach(
                request -> request.refuse("No checkpoint is saved, because the steps or phases have ended first."));
    }
}
