package io.tempo.internal.job;

import io.tempo.TempoException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.address.Placement;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Membership;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The worker nodes that the job has lost and goes on without. Their chares count as failed. */
public final class LostNodes {
    private final NodeContext node;
    private final Membership membership;
    private final Map<Integer, String> reasons = new ConcurrentHashMap<>();

    public LostNodes(NodeContext node, Membership membership) {
        this.node = node;
        this.membership = membership;
    }

    public void add(int lost, String reason) {
        reasons.put(lost, reason);
    }

    public boolean contains(int host) {
        return reasons.containsKey(host);
    }

    /** Returns the failure of a chare that was on a lost node. */
    public Failure failureOf(ChareRef chare) {
        return Failure.ofRuntime(
                node, chare, new TempoException(chare.describe() + " is gone, because " + describe(chare.node())));
    }

    private String describe(int lost) {
        return "node " + lost + " is lost: " + reasons.get(lost);
    }

    /** Returns the outcome of a chare whose node was lost before it answered. */
    public Outcome outcomeOf(ChareRef chare) {
        // If the node is not listed, its loss has failed the whole job. Then every wait throws, and the outcome is not
        // used.
        return contains(chare.node()) ? Outcome.of(failureOf(chare), true) : Outcome.CLEAN;
    }

    /**
     * Returns the outcome of chares that were to run here, but whose creator was lost before their creation arrived.
     */
    public Outcome outcomeOfLostCreation(LocalMembers members) {
        int[] indices = members.indices();
        ChareRef chare =
                new ChareRef(members.id(), indices == null ? 0 : indices[0], ChareRef.OWN_CONTEXT, node.index());
        String problem = members.id() + " never started on node " + node.index() + ", because "
                + describe(members.id().creator());
        return Outcome.of(Failure.ofRuntime(node, chare, new TempoException(problem)), true);
    }

    /** Returns a placement with no member on a lost node. */
    public Placement avoid(Placement placement) {
        return reasons.isEmpty() ? placement : placement.avoidingAllBut(membership.live());
    }

    public void checkNotLost(int host) {
        String reason = reasons.get(host);
        if (reason != null) {
            throw Failure.ofLostNode(node, host, reason).toPeerException(node);
        }
    }
}
