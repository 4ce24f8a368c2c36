package io.tempo.internal.team;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareStoppedError;
import io.tempo.internal.job.Failure;
import io.tempo.internal.sync.Signal;
import io.tempo.internal.sync.Waiter;
import io.tempo.spi.Strand;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Leads one team's non-blocking collectives, in order, on a background strand, so that they advance while the members
 * compute. It has a strand only while it has work.
 */
final class ProgressWorker extends Waiter {
    private final Team team;

    // Guarded by this.
    private final Queue<Runnable> calls = new ArrayDeque<>(2);
    private volatile @Nullable Strand strand;

    ProgressWorker(Team team) {
        super(team.set.node);
        this.team = team;
    }

    void submit(Runnable call) {
        Strand started;
        synchronized (this) {
            calls.add(call);
            if (strand != null) {
                return;
            }
            started = node.scheduler().newBackgroundStrand("progress worker of " + team.collection, this::work);
            strand = started;
        }
        team.state.workerBegan(this);
        started.start();
    }

    private void work() {
        Thread.currentThread().setContextClassLoader(node.classLoader());
        Strand own = strand();
        Signal<Boolean>.Subscription aborted = team.state.aborted.subscribe(ignored -> own.wake());
        for (Runnable call = nextCall(); call != null; call = nextCall()) {
            call.run();
        }
        aborted.cancel();
    }

    private synchronized @Nullable Runnable nextCall() {
        if (calls.isEmpty()) {
            team.state.workerEnded(this);
            strand = null;
        }
        return calls.poll();
    }

    @Override
    public Strand strand() {
        return requireNonNull(strand);
    }

    /** Returns the worker's strand, or null while it has no work. */
    @Nullable
    Strand strandIfBusy() {
        return strand;
    }

    @Override
    public void checkStopped() {
        if (team.set.isStopped()) {
            throw new ChareStoppedError(team.collection + " was stopped.");
        }
    }

    @Override
    public void checkPeers() {
        team.set.services.failures().throwIfJobFailed(false);
        Failure failure = team.set.failure();
        if (failure != null) {
            throw failure.toPeerException(node);
        }
    }
}
