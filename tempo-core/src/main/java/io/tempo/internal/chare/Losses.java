package io.tempo.internal.chare;

import static java.util.Objects.requireNonNull;

import io.tempo.TempoException;
import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.address.Placement;
import io.tempo.internal.address.Ref;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The worker nodes without which the job goes on, because a stepped array with checkpoints was running. The other chares
 * of such a node count as failed.
 */
final class Losses {
    private final Node node;
    private final Map<Integer, String> reasons = new ConcurrentHashMap<>();

    Losses(Node node) {
        this.node = node;
    }

    /** Returns false if the loss must fail the whole job. A worker leaves that decision to node 0. */
    boolean absorb(int lost, String reason) {
        if (lost == 0
                || !node.stepping.savesCheckpoints()
                || node.shutdown.hasStoppedChares()
                || node.failures.isNodeLost()
                || (node.index == 0 && !node.stepping.canRecover())) {
            return false;
        }
        reasons.put(lost, reason);
        if (node.index == 0) {
            System.err.println("warning: node " + lost + " is lost: " + reason);
            node.peers.tellOthers(node.peers.allNodes(), new Lost(lost, reason));
        } else {
            node.peers.tell(0, new Lost(lost, reason));
        }
        node.pressure.liftBlocks(lost);
        node.directory.giveUpOnCreationsOf(lost);
        node.directory.forEach(set -> failIfOrphaned(set, lost));
        return true;
    }

    /** One node's verdict holds for all, and for the lost node too, should it still listen. */
    private record Lost(int lost, String reason) implements ControlMessage {
        @Override
        public void applyOn(Node node) {
            if (lost == node.index) {
                node.shutdown.onMainNodeLost();
            } else {
                node.peers.lose(lost, reason);
            }
        }
    }

    private void failIfOrphaned(ChareSet set, int lost) {
        CollectionRef collection = set.collection;
        int rank = collection == null ? -1 : collection.rankMap().rankOfNode(lost);
        if (collection != null && rank >= 0 && !set.isUndoneByRollback() && !set.ending.hasFired()) {
            Failure failure = failureOf(collection.at(collection.rankMap().head(rank)));
            node.failures.announce(failure, null);
            set.fail(failure);
        }
    }

    private Failure failureOf(ChareRef chare) {
        return Failure.ofRuntime(
                node, chare, new TempoException(chare.describe() + " is gone, because " + sentence(chare.node())));
    }

    private String sentence(int lost) {
        return "node " + lost + " is lost: " + reasons.get(lost);
    }

    /** Returns how a chare ended whose node did not answer. */
    Outcome outcomeOf(ChareRef chare) {
        // Where the loss has failed the job, every wait throws, and nobody acts on this.
        return reasons.containsKey(chare.node()) ? Outcome.of(failureOf(chare), true) : Outcome.CLEAN;
    }

    /** Returns how the chares ended that were to run here, and whose creator was lost before this node heard of them. */
    Outcome outcomeOfLostCreation(LocalMembers localMembers) {
        int[] indices = localMembers.indices();
        ChareRef chare =
                new ChareRef(localMembers.id(), indices == null ? 0 : indices[0], ChareRef.OWN_CONTEXT, node.index);
        String problem = localMembers.id() + " never started on node " + node.index + ", because "
                + sentence(localMembers.id().creator());
        return Outcome.of(Failure.ofRuntime(node, chare, new TempoException(problem)), true);
    }

    /** Sees to it that a creation does not vanish with its node unnoticed. */
    void insure(Ref created) {
        node.ends.of(created).subscribe(outcome -> {
            Failure failure = outcome.failure();
            if (failure != null && reasons.containsKey(failure.culprit.node())) {
                node.failures.announce(failure, null);
            }
        });
    }

    Placement avoid(Placement placement) {
        return reasons.isEmpty() ? placement : placement.avoidingAllBut(node.peers.allNodes());
    }

    void checkNotLost(int host) {
        if (reasons.containsKey(host)) {
            throw Failure.ofLostNode(node, host, requireNonNull(reasons.get(host)))
                    .toPeerException(node);
        }
    }
}
