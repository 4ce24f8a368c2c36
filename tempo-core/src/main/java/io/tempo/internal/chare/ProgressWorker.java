package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.ChareStoppedError;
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
    private final Queue<Runnable> duties = new ArrayDeque<>(2);
    private volatile @Nullable Strand strand;

    ProgressWorker(Team team) {
        super(team.set.node);
        this.team = team;
    }

    void take(Runnable duty) {
        Strand started;
        synchronized (this) {
            duties.add(duty);
            if (strand != null) {
                return;
            }
            started = node.scheduler.newBackgroundStrand("deputy of " + team.collection, this::work);
            strand = started;
        }
        team.set.collectives().workerBegan(this);
        started.start();
    }

    private void work() {
        Thread.currentThread().setContextClassLoader(node.classLoader);
        Strand own = strand();
        Signal<Boolean>.Subscription aborted = team.set.collectives().aborted.subscribe(ignored -> own.wake());
        for (Runnable duty = nextDuty(); duty != null; duty = nextDuty()) {
            duty.run();
        }
        aborted.cancel();
    }

    private synchronized @Nullable Runnable nextDuty() {
        if (duties.isEmpty()) {
            team.set.collectives().workerEnded(this);
            strand = null;
        }
        return duties.poll();
    }

    @Override
    Strand strand() {
        return requireNonNull(strand);
    }

    /** Returns null once it has no work. */
    @Nullable
    Strand strandIfBusy() {
        return strand;
    }

    @Override
    void checkStopped() {
        if (team.set.isStopped()) {
            throw new ChareStoppedError(team.collection + " was stopped.");
        }
    }

    @Override
    void checkPeers() {
        node.failures.checkNoNodeLost(false);
        Failure failure = team.set.failure();
        if (failure != null) {
            throw failure.toPeerException(node);
        }
    }
}
