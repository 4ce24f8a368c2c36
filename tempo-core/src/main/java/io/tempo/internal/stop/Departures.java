package io.tempo.internal.stop;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import java.time.Duration;

/** On node 0, lets a worker go that has had a stop signal while the job goes on. */
public final class Departures {
    private final NodeContext node;
    private final Rpc rpc;
    private final JobStop jobStop;
    private final CheckpointRequests checkpoints;

    record Signalled(int worker) implements ControlMessage {}

    public Departures(NodeContext node, Rpc rpc, JobStop jobStop, CheckpointRequests checkpoints) {
        this.node = node;
        this.rpc = rpc;
        this.jobStop = jobStop;
        this.checkpoints = checkpoints;
    }

    public void listen() {
        // A launcher that signals all nodes does not reach them at the same instant. So wait for node 0's own signal.
        Duration skew = JobStop.marginOf(node.settings().leaveTimeout());
        rpc.on(
                Signalled.class,
                message -> node.scheduler().after(skew.toNanos(), () -> {
                    if (!jobStop.isEnding()) {
                        onLeaveRequest(message.worker);
                    }
                }));
    }

    /** Every request of a worker to leave arrives here. */
    private void onLeaveRequest(int worker) {
        node.log().info("node " + worker + " got a stop signal");
        exitAfterCheckpoint(worker);
    }

    /** The worker then counts as lost, and the rollback has little to repeat. */
    private void exitAfterCheckpoint(int worker) {
        checkpoints.request().subscribe(refusal -> {
            if (!jobStop.isEnding()) {
                rpc.tell(worker, new WorkerStop.Exit());
            }
        });
    }
}
