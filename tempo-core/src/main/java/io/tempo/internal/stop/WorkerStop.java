package io.tempo.internal.stop;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ConfirmedRequest;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;
import io.tempo.spi.NodeProcess;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A worker's part in a stop. When it gets the signal, it tells node 0, and goes on working until node 0 has decided. */
public final class WorkerStop {
    private final NodeContext node;
    private final Rpc rpc;
    private final NodeProcess process;

    private volatile boolean isSignalled;
    private volatile boolean isJobStopping;

    /** Guarded by this. */
    private boolean isOver;

    /** Says that node 0 has had the signal, so that a worker does not take the end of node 0 for a crash. */
    record JobStops() implements ConfirmedRequest {}

    /** Takes {@link JobStops} back, since node 0 has survived its signal. */
    record JobGoesOn() implements ConfirmedRequest {}

    /** Tells a worker that has had the signal that it need not stay any longer. */
    record Exit() implements ControlMessage {}

    public WorkerStop(NodeContext node, Rpc rpc, NodeProcess process) {
        this.node = node;
        this.rpc = rpc;
        this.process = process;
        rpc.onRequest(JobStops.class, request -> {
            isJobStopping = true;
            return Signal.fired(true);
        });
        rpc.onRequest(JobGoesOn.class, request -> {
            isJobStopping = false;
            if (isSignalled) {
                // Node 0 lets no worker leave while it stops.
                askToLeave();
            }
            return Signal.fired(true);
        });
        rpc.on(Exit.class, message -> process.allowExit(List.of()));
    }

    /**
     * Runs {@code serveJob}, and returns its result. If a signal was the reason for its end, the process exits instead,
     * so that a launcher can tell a stopped job from one that has finished or failed.
     */
    public boolean serve(BooleanSupplier serveJob) {
        listen();
        try {
            return serveJob.getAsBoolean();
        } finally {
            synchronized (this) {
                isOver = true;
            }
            process.allowExit(List.of());
            if (isSignalled || isJobStopping) {
                process.exit();
            }
        }
    }

    /** It also runs when the program's own handler of a signal has returned, and the worker is still in the job. */
    private synchronized void listen() {
        if (!isOver) {
            isSignalled = false;
            process.listen(node.settings().leaveTimeout(), this::onSignal, this::listen);
        }
    }

    private void onSignal() {
        isSignalled = true;
        askToLeave();
    }

    private void askToLeave() {
        node.scheduler().after(0, () -> rpc.tellCoordinator(new SignalledWorkers.Signalled(node.index())));
    }
}
