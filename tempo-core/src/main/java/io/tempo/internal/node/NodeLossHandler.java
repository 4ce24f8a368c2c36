package io.tempo.internal.node;

import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.cluster.ControlMessage;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.job.LostNodes;
import io.tempo.internal.link.Oversized;
import io.tempo.internal.messaging.FlowControl;
import io.tempo.internal.recovery.MessageLogs;

/** Decides whether the job goes on after a fault of the network, and tells the parts that must know. */
final class NodeLossHandler implements Network.FaultListener {
    private final NodeContext node;
    private final ChareServices chares;
    private final Membership membership;
    private final Directory directory;
    private final LostNodes lostNodes;
    private final MessageLogs logs;
    private final Recovery recovery;
    private final FlowControl flowControl;
    private final Shutdown shutdown;

    /**
     * Says that a node is lost. Once one node finds this, all nodes accept it, even the lost one if it can still
     * receive.
     */
    private record Lost(int lost, String reason, boolean wasExiting) implements ControlMessage {
        @Override
        public boolean isUrgent() {
            return true;
        }
    }

    /** On node 0, the parts that can make up for a lost worker. */
    interface Recovery {
        /** Tells whether the job can go on without a worker that has just been lost, and if so begins to recover. */
        boolean begin();

        /** Says that the worker has left the membership. */
        void onRemoved(int lost, String reason);
    }

    NodeLossHandler(
            ChareServices chares,
            Network network,
            Membership membership,
            Directory directory,
            LostNodes lostNodes,
            MessageLogs logs,
            Recovery recovery,
            FlowControl flowControl,
            Shutdown shutdown) {
        this.node = chares.node();
        this.chares = chares;
        this.membership = membership;
        this.directory = directory;
        this.lostNodes = lostNodes;
        this.logs = logs;
        this.recovery = recovery;
        this.flowControl = flowControl;
        this.shutdown = shutdown;
        chares.rpc().on(Lost.class, message -> {
            if (message.lost == node.index()) {
                shutdown.onMainNodeLost();
            } else {
                if (message.wasExiting) {
                    // The node may have ended before this one has heard that it holds nothing any more.
                    membership.set(message.lost, Membership.State.EXITING);
                }
                network.disconnect(message.lost, message.reason);
            }
        });
    }

    @Override
    public void onHeapFull() {
        chares.aborter().onHeapFull();
    }

    @Override
    public void onPacketDropped(Oversized packet) {
        chares.aborter().onPacketDropped(packet);
    }

    @Override
    public void onNodeLost(int lost, String reason) {
        Membership.State state = membership.freeze(lost);
        if (state == Membership.State.EXITING) {
            spread(new Lost(lost, reason, true));
            membership.remove(lost);
            return;
        }
        node.jobEvents().nodeLost(lost, reason, state.isActive());
        // Record the loss before removing the node from the membership. The removal answers all open requests to the
        // node, and a join would otherwise mistake such an answer for a clean end.
        boolean goesOn = canGoOnWithout(lost, state);
        if (goesOn) {
            goOnWithout(lost, reason);
        } else {
            chares.aborter().onNodeLost(lost, reason);
        }
        membership.remove(lost);
        if (lost == Membership.COORDINATOR) {
            shutdown.onMainNodeLost();
        } else if (goesOn && state.isActive() && node.index() == Membership.COORDINATOR) {
            recovery.onRemoved(lost, reason);
        }
    }

    /** Only node 0 knows whether steps or phases run. A worker goes on until node 0 says that the job has failed. */
    private boolean canGoOnWithout(int lost, Membership.State state) {
        if (lost == Membership.COORDINATOR
                || chares.job().isStopped()
                || chares.job().hasFailed()) {
            return false;
        }
        // A node that has just joined may not know the state of the others yet, and then takes them for joining too.
        return !state.isActive()
                || ((logs.areKept() || node.settings().membership().continuesAfterLoss())
                        && (node.index() != Membership.COORDINATOR || recovery.begin()));
    }

    private void goOnWithout(int lost, String reason) {
        lostNodes.add(lost, reason);
        if (node.index() == Membership.COORDINATOR) {
            node.log().warn("node " + lost + " is lost: " + reason);
        }
        spread(new Lost(lost, reason, false));
        directory.giveUpOnCreationsOf(lost);
        directory.forEach(set -> {
            if (!logs.isUndoneByRollback(set)) {
                set.failIfIncomplete(lostNodes);
            }
        });
    }

    /** Passes the news on, and lets the senders go that the node has held back. */
    private void spread(Lost news) {
        if (node.index() == Membership.COORDINATOR) {
            chares.rpc().tellOthers(news);
        } else {
            chares.rpc().tellCoordinator(news);
        }
        flowControl.liftBlocks(news.lost);
    }
}
