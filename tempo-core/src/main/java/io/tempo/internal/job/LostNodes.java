package io.tempo.internal.job;

import io.tempo.TempoException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.address.Placement;
import io.tempo.internal.address.RankMap;
import io.tempo.internal.base.NodeContext;
import io.tempo.internal.cluster.Membership;
import io.tempo.internal.sync.Signal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** The worker nodes that the job goes on without. The chares of a lost one count as failed, and those of one that has left had ended. */
public final class LostNodes {
    private final NodeContext node;
    private final Membership membership;
    private final Map<Integer, String> reasons = new ConcurrentHashMap<>();

    /** The failures of chares on the nodes that have left. No node can be asked for them any more. */
    private final Map<Id, Failure> failuresOfLeft = new ConcurrentHashMap<>();

    /** For each node that is leaving and may yet stay, a signal that fires when that is decided. */
    private final Map<Integer, Signal<Boolean>> removals = new ConcurrentHashMap<>();

    public LostNodes(NodeContext node, Membership membership) {
        this.node = node;
        this.membership = membership;
    }

    /** Call it before the node is marked as leaving, and fire {@code decided} after its next change of state. */
    public void expectDecision(int host, Signal<Boolean> decided) {
        removals.put(host, decided);
    }

    /** Call it before a node that will end in any case is marked as leaving. */
    public void expectNoDecision(int host) {
        removals.remove(host);
    }

    public void add(int lost, String reason) {
        reasons.put(lost, reason);
    }

    public boolean contains(int host) {
        return reasons.containsKey(host);
    }

    /** Returns why each node was lost. */
    public Map<Integer, String> reasons() {
        return new TreeMap<>(reasons);
    }

    public void addFailuresOfLeft(List<Failure> failures) {
        failures.forEach(failure -> failuresOfLeft.put(failure.culprit.id(), failure));
    }

    public List<Failure> failuresOfLeft() {
        return List.copyOf(failuresOfLeft.values());
    }

    /** Returns the failure of some member that was on a lost node, if one was. */
    public Optional<Failure> failureIn(CollectionRef collection) {
        RankMap ranks = collection.rankMap();
        return IntStream.range(0, reasons.isEmpty() ? 0 : ranks.ranks())
                .filter(rank -> contains(ranks.node(rank)))
                .mapToObj(rank -> failureOf(collection.at(ranks.head(rank))))
                .findFirst();
    }

    /** Returns the failure of a chare that was on a lost node. */
    public Failure failureOf(ChareRef chare) {
        return Failure.ofRuntime(
                node, chare, new TempoException(chare.describe() + " is gone, because " + describe(chare.node())));
    }

    private String describe(int lost) {
        return "node " + lost + " is lost: " + reasons.get(lost);
    }

    /** Returns the outcome of a chare whose node was gone before it answered. */
    public Outcome outcomeOf(ChareRef chare) {
        // If the node is not listed, it has left, or its loss has failed the whole job. In the latter case every wait
        // throws,
        // and the outcome is not used.
        return Outcome.of(contains(chare.node()) ? failureOf(chare) : failuresOfLeft.get(chare.id()), true);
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

    /** Returns a placement that uses only the nodes which take new work. */
    public Placement avoid(Placement placement) {
        int[] up = membership.up();
        return up.length == node.count() ? placement : placement.avoidingAllBut(up);
    }

    /** Returns the placement of a group: one member on each node that takes new work. */
    public Placement oneOnEach() {
        int[] up = membership.up();
        Placement first = new Placement.Blocks(up.length, up.length);
        return up[up.length - 1] < up.length ? first : first.avoidingAllBut(up);
    }

    /** Throws if a node takes no new chares. If that is not decided yet, it returns a signal after which to ask again. */
    public Optional<Signal<Boolean>> checkTakesChares(int host) {
        String reason = reasons.get(host);
        if (reason != null) {
            throw Failure.ofLostNode(node, host, reason).toPeerException(node);
        }
        Membership.State state = membership.stateOf(host);
        if (state == Membership.State.UP || state == Membership.State.JOINING) {
            return Optional.empty();
        }
        boolean isLeaving = state == Membership.State.LEAVING;
        Signal<Boolean> decided = removals.get(host);
        if (isLeaving && decided != null) {
            return Optional.of(decided);
        }
        throw Failure.ofLeftNode(node, host, isLeaving).toPeerException(node);
    }
}
