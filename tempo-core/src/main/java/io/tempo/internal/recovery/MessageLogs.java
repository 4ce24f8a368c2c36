package io.tempo.internal.recovery;

import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.messaging.Delivery;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** All that one node keeps so that the job's stepped arrays can roll back. */
public final class MessageLogs {
    public final LogBudget budget;
    public final ReplyLog replies;
    public final ChildAddresses children = new ChildAddresses();

    private final NodeContext node;
    private final Rpc rpc;
    private final Directory directory;
    private final Delivery delivery;
    private final Map<Id, ArrayBoundary> boundaries = new ConcurrentHashMap<>();

    public MessageLogs(NodeContext node, Rpc rpc, Directory directory, Delivery delivery) {
        this.node = node;
        this.rpc = rpc;
        this.directory = directory;
        this.delivery = delivery;
        this.budget = new LogBudget(node.index(), node.settings().maxUnreadBytes());
        this.replies = new ReplyLog(budget);
        rpc.on(Output.class, output -> boundaryOf(output.array()).receive(output));
    }

    /** Without checkpoints there is no rollback, and messages are only held back while members move. */
    public boolean areKept() {
        return node.settings().steps().savesCheckpoints();
    }

    public ArrayBoundary boundaryOf(Id array) {
        return boundaries.computeIfAbsent(array, id -> new ArrayBoundary(id, node, rpc, directory, delivery, this));
    }

    /** Tells whether these are members of a stepped array that can still roll back, or chares that such members started. */
    public boolean isUndoneByRollback(ChareSet set) {
        return set.owner != null && !boundaryOf(set.owner).isRetired();
    }

    /** Drops the held messages whose senders have been rolled back, and so will send them again. */
    public void dropUnlogged() {
        boundaries.values().forEach(boundary -> boundary.log.dropUnlogged());
    }
}
