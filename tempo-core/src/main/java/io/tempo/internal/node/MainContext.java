package io.tempo.internal.node;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.DeadlockException;
import io.tempo.Inbox;
import io.tempo.Steps;
import io.tempo.Tempo;
import io.tempo.internal.address.Id;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.context.ChareContext;
import io.tempo.internal.context.ContextServices;
import io.tempo.internal.coordinator.SteppedArrays;
import io.tempo.internal.elastic.NodeManager;
import io.tempo.internal.monitor.DeadlockDetector;
import io.tempo.internal.monitor.StatusCollector;
import io.tempo.internal.phases.PhaseLoop;
import io.tempo.internal.phases.PhaseProgram;
import io.tempo.internal.stop.CheckpointRequests;
import io.tempo.internal.stop.JobStop;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Implements {@link Tempo}: the main chare, plus the calls that concern the whole job. */
final class MainContext extends ChareContext implements Tempo, PhaseProgram.Host {

    private final SteppedArrays steppedArrays;
    private final PhaseLoop phases;
    private final DeadlockDetector deadlocks;
    private final StatusCollector status;
    private final NodeManager nodeManager;
    private final CheckpointRequests checkpoints;
    private final JobStop stop;
    private final Shutdown shutdown;

    MainContext(
            ContextServices services,
            LocalChare chare,
            SteppedArrays steppedArrays,
            PhaseLoop phases,
            DeadlockDetector deadlocks,
            StatusCollector status,
            NodeManager nodeManager,
            CheckpointRequests checkpoints,
            JobStop stop,
            Shutdown shutdown) {
        super(services, chare, chare.ref);
        this.steppedArrays = steppedArrays;
        this.phases = phases;
        this.deadlocks = deadlocks;
        this.status = status;
        this.nodeManager = nodeManager;
        this.checkpoints = checkpoints;
        this.stop = stop;
        this.shutdown = shutdown;
    }

    @Override
    public ArrayProxy array(ArraySpec spec, Steps<?, ?> steps) {
        chare.enter();
        phases.checkMayTakeSteps();
        return (ArrayProxy) steppedArrays.create(chare, spec, steps, false, ref -> {});
    }

    @Override
    public <R extends @Nullable Object> List<R> compute(ArraySpec spec, Steps<?, R> steps) {
        chare.enter();
        phases.checkMayTakeSteps();
        return this.<R>resultsOf(
                steppedArrays.create(chare, spec, steps, true, services.results()::expect), spec.size());
    }

    @Override
    public <S extends @Nullable Object> S run(PhaseProgram<S> program) {
        chare.enter();
        return phases.<S>run(this, chare, program);
    }

    @Override
    public long firstStep(ArrayProxy array) {
        chare.enter();
        Id id = node.resolve(array).id();
        if (!id.isStepped()) {
            throw new IllegalArgumentException(array + " takes no steps, since it was not made from Steps.");
        }
        return steppedArrays.firstStep(id);
    }

    @Override
    public Inbox inbox() {
        if (chare.set.services.job().isClosing()) {
            throw new IllegalStateException("The job is closed, so it can open no inbox.");
        }
        return new InboxContext(services, services.spawner().createHosted(Id.Kind.INBOX));
    }

    @Override
    public void awaitAll() {
        chare.enter();
        try {
            chare.recordAsOneWait(
                    "awaitAll", () -> chare.set.services.termination().awaitAll(chare));
        } catch (DeadlockException deadlock) {
            services.failures().throwUntold(deadlock);
            throw deadlock;
        }
        services.failures().throwUntold();
    }

    @Override
    public void awaitQuiescence() {
        chare.enter();
        steppedArrays.awaitQuiescence(chare, () -> deadlocks.awaitQuiescence(chare));
        services.failures().throwUntold();
    }

    @Override
    public void checkpoint() {
        phases.checkMayAwaitCheckpoint();
        checkpoints.save();
    }

    @Override
    public void awaitShutdown() {
        stop.awaitShutdown();
    }

    @Override
    public int addNode() {
        return nodeManager.addNode();
    }

    @Override
    public void removeNode(int worker) {
        nodeManager.removeNode(worker);
    }

    @Override
    public String status() {
        return status.status();
    }

    @Override
    public void close() {
        stop.close(shutdown::close);
    }

    private static final class InboxContext extends ChareContext implements Inbox {
        InboxContext(ContextServices services, LocalChare chare) {
            super(services, chare, chare.ref);
        }

        @Override
        public void close() {
            chare.stop();
        }
    }
}
