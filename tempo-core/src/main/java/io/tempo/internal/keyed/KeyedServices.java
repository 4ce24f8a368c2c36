package io.tempo.internal.keyed;

import io.tempo.internal.actor.Replies;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareServices;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.messaging.FlowControl;
import io.tempo.internal.recovery.MessageLogs;
import io.tempo.internal.stored.StoreClient;
import io.tempo.internal.task.NodeTasks;

/** The parts of a node that its keyed arrays use. */
public record KeyedServices(
        ChareServices chares,
        Membership membership,
        Network network,
        Directory directory,
        FlowControl flowControl,
        Replies replies,
        MessageLogs logs,
        NodeTasks tasks,
        StoreClient store) {
    public NodeContext node() {
        return chares.node();
    }

    public Rpc rpc() {
        return chares.rpc();
    }
}
