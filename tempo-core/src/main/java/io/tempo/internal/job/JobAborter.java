package io.tempo.internal.job;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.heap.HeapAwareScheduler;
import io.tempo.internal.link.Oversized;
import org.jspecify.annotations.Nullable;

/** Fails the whole job on all nodes. This is needed when chares or messages are lost and it is not known which. */
public final class JobAborter {
    private final NodeContext node;
    private final Rpc rpc;
    private final JobState job;
    private final FailureRegistry failures;

    // These are made in advance, since there may be no heap for them when they are needed.
    private final Failure fullHeap;
    private final Runnable printFullHeap;

    private volatile @Nullable Waiters waiters;

    /** The chares of this node, which must be woken to see that the job has failed. */
    public interface Waiters {
        void wakeAll();

        /** Wakes only the main chare, if it is on this node. It must need no heap. */
        void wakeMain();
    }

    private record JobFailed(Failure failure) implements ControlMessage {
        @Override
        public boolean isUrgent() {
            return true;
        }
    }

    /** Says that a worker considers node 0 lost. If node 0 does receive this, it treats the worker as lost instead. */
    private record Leaving(int worker, String reason) implements ControlMessage {
        @Override
        public boolean isUrgent() {
            return true;
        }
    }

    public JobAborter(NodeContext node, Network network, Rpc rpc, JobState job, FailureRegistry failures) {
        this.node = node;
        this.rpc = rpc;
        this.job = job;
        this.failures = failures;
        this.fullHeap = Failure.ofFullHeap(node, node.headroom().describe());
        this.printFullHeap = node.log().prepareError(node.headroom().describe());
        rpc.on(JobFailed.class, message -> abortHere(message.failure));
        rpc.on(
                Leaving.class,
                leaving -> network.disconnect(
                        leaving.worker, "it has left the job, since it took node 0 for lost (" + leaving.reason + ")"));
    }

    public void start(Waiters chares) {
        waiters = chares;
        if (node.scheduler() instanceof HeapAwareScheduler scheduler) {
            scheduler.guard(node.headroom(), this::onHeapFull);
        }
    }

    public void onNodeLost(int lost, String reason) {
        if (job.hasFailed() || job.isStopped()) {
            return;
        }
        Failure failure = Failure.ofLostNode(node, lost, reason);
        if (lost == Membership.COORDINATOR) {
            // The other workers may still reach node 0, and the job may go on without this one.
            rpc.tellCoordinator(new Leaving(node.index(), reason));
        } else {
            rpc.tellOthers(new JobFailed(failure));
        }
        abortHere(failure);
    }

    /** Fails the job, because a lack of heap has left work of the runtime undone, and no single chare can be told. */
    public void onHeapFull() {
        abortForLackOfHeap(fullHeap);
    }

    /** Fails the job, because a packet was dropped and it is not known who waits for it. */
    public void onPacketDropped(Oversized packet) {
        abortForLackOfHeap(Failure.ofFullHeap(node, packet.describe()));
    }

    private void abortForLackOfHeap(Failure failure) {
        if (job.hasFailed() || job.isStopped()) {
            return;
        }
        node.headroom().release();
        for (int attempt = 1; attempt == 1 || node.headroom().awaitRoom(attempt - 1); attempt++) {
            try {
                rpc.tellOthers(new JobFailed(failure));
                failures.failJob(failure);
                wakeAll();
                rpc.stopRelaying();
                return;
            } catch (OutOfMemoryError e) {
                // It is safe to take each of these steps again.
            }
        }
        // Nothing below needs heap. The other nodes will notice that this node has fallen silent.
        job.markFailed(failure);
        printFullHeap.run();
        requireNonNull(waiters).wakeMain();
    }

    private void abortHere(Failure failure) {
        if (failures.failJob(failure)) {
            wakeAll();
            rpc.stopRelaying();
        }
    }

    private void wakeAll() {
        requireNonNull(waiters).wakeAll();
        job.aborted.fire(true);
    }
}
