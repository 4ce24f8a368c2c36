package io.tempo.internal.stop;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.sync.Signal;
import java.time.Duration;
import java.util.Optional;

/** On node 0, lets a worker go that has had a stop signal while the job goes on. */
public final class SignalledWorkers {
    private final NodeContext node;
    private final Rpc rpc;
    private final JobStop jobStop;
    private final CheckpointRequests checkpoints;
    private final Handover handover;

    /** Has a worker hand over what it holds, and leave. */
    public interface Handover {
        /** Returns a signal that fires when the worker has left, or with a clause that says why it has not. */
        Signal<Optional<String>> begin(int worker, Duration limit);
    }

    record Signalled(int worker) implements ControlMessage {}

    public SignalledWorkers(
            NodeContext node, Rpc rpc, JobStop jobStop, CheckpointRequests checkpoints, Handover handover) {
        this.node = node;
        this.rpc = rpc;
        this.jobStop = jobStop;
        this.checkpoints = checkpoints;
        this.handover = handover;
    }

    public void listen() {
        // A launcher that signals all nodes does not reach them at the same instant. So wait for node 0's own signal.
        Duration skew = JobStop.marginOf(node.settings().leaveTimeout());
        rpc.on(
                Signalled.class,
                message -> node.scheduler().after(skew.toNanos(), () -> {
                    if (!jobStop.isEnding()) {
                        onLeaveRequest(
                                message.worker, node.settings().leaveTimeout().minus(skew.multipliedBy(2)));
                    }
                }));
    }

    /** With checkpoints, the handover gets only half of the worker's time, which leaves time for one if it fails. */
    private void onLeaveRequest(int worker, Duration timeLeft) {
        node.log().info("node " + worker + " got a stop signal");
        Duration limit = node.settings().steps().savesCheckpoints() ? timeLeft.dividedBy(2) : timeLeft;
        handover.begin(worker, limit).subscribe(refusal -> {
            if (refusal.isPresent() && !jobStop.isEnding()) {
                node.log().problem("Node " + worker + " cannot hand its work over: " + refusal.get() + ".");
                exitAfterCheckpoint(worker);
            }
        });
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
