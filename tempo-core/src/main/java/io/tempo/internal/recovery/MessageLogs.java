package io.tempo.internal.recovery;

import io.tempo.CheckpointException;
import io.tempo.internal.address.Id;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.cluster.Network;
import io.tempo.internal.cluster.Rpc;
import io.tempo.internal.messaging.Delivery;
import io.tempo.internal.sync.Signal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Holds all the logs that one node keeps so that the job's stepped arrays can roll back. */
public final class MessageLogs {
    public final LogBudget budget;
    public final ReplyLog replies;
    public final ChildAddresses children = new ChildAddresses();

    public final UnloggedCalls unloggedCalls;
    public final CausalOrder order;

    private final NodeContext node;
    private final Rpc rpc;
    private final Directory directory;
    private final Delivery delivery;
    private final Map<Id, ArrayBoundary> boundaries = new ConcurrentHashMap<>();

    public MessageLogs(NodeContext node, Network network, Rpc rpc, Directory directory, Delivery delivery) {
        this.node = node;
        this.rpc = rpc;
        this.directory = directory;
        this.delivery = delivery;
        this.budget = new LogBudget(node.index(), node.settings().maxUnreadBytes());
        this.replies = new ReplyLog(budget);
        this.unloggedCalls = new UnloggedCalls(rpc, node.log());
        this.order = new CausalOrder(node.index(), node.count(), rpc, budget);
        order.onProgress(() -> boundaries.values().forEach(ArrayBoundary::releaseInputs));
        if (node.settings().steps().savesCheckpoints()) {
            network.beforeEachPacket(order::beforePacket);
        }
        rpc.on(Output.class, output -> boundaryOf(output.array()).receive(output));
    }

    /**
     * Tells whether messages are logged. In a job without checkpoints there is no rollback, so messages are only held
     * back while members move.
     */
    public boolean areKept() {
        return node.settings().steps().savesCheckpoints();
    }

    public ArrayBoundary boundaryOf(Id array) {
        return boundaries.computeIfAbsent(array, id -> new ArrayBoundary(id, node, rpc, directory, delivery, this));
    }

    /** Tells whether the set holds members or children of a stepped array that can still roll back. */
    public boolean isUndoneByRollback(ChareSet set) {
        return canRollBack(set.owner);
    }

    /** Tells whether a rollback may still start a stepped array again. */
    public boolean canRollBack(@Nullable Id array) {
        return array != null && areKept() && !boundaryOf(array).isRetired();
    }

    /** Begins a rollback. Drops the held messages that the stopped arrays sent, since they will send them again. */
    public void beginRollback(CausalOrder.Rollback rollback) {
        boundaries.values().forEach(boundary -> boundary.log.dropUnlogged());
        order.reset(rollback);
    }

    /** Returns a signal that fires once the input logs have delivered all that they now hold from {@code sender}. */
    public Signal<List<Boolean>> released(Id sender) {
        return Signal.all(boundaries.values().stream()
                .map(boundary -> boundary.log.released(sender))
                .toList());
    }

    /** Tells whether this node holds back any message to a stepped array. */
    public boolean isHoldingAny() {
        return boundaries.values().stream().anyMatch(boundary -> boundary.log.isHoldingAny());
    }

    /** Tells whether this node still holds messages that a rollback must deliver again. */
    public boolean isReplaying() {
        return boundaries.values().stream().anyMatch(boundary -> boundary.log.isReplaying());
    }

    /**
     * Returns the likely cause of a deadlock if the repeated steps have not yet made all their sends again, or else
     * null.
     */
    public @Nullable CheckpointException explainDeadlock() {
        return order.isCatchingUp()
                ? new CheckpointException(
                        "a rollback began to repeat some steps, and they have not made all of their sends again. A step that runs again must send what it sent the first time, even to a chare on a lost node. It cannot if it sends the proxy of a chare that it has just started.")
                : null;
    }
}
