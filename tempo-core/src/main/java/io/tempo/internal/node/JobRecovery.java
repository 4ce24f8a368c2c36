package io.tempo.internal.node;

import io.tempo.internal.elastic.NodeChangeServices;
import io.tempo.internal.elastic.NodeManager;
import io.tempo.internal.keyed.KeyedEndings;
import io.tempo.internal.phases.PhaseLoop;

/**
 * Passes the loss of a worker to the phases if they run with checkpoints, and otherwise to the stepped and the keyed arrays.
 * Only node 0 uses it.
 */
final class JobRecovery implements NodeLossHandler.Recovery {
    private final NodeChangeServices services;
    private final PhaseLoop phases;
    private final KeyedEndings keyedArrays;
    private final NodeManager nodeManager;
    private final boolean continues;
    private volatile boolean areElementsLost;

    JobRecovery(NodeChangeServices services, PhaseLoop phases, KeyedEndings keyedArrays, NodeManager nodeManager) {
        this.services = services;
        this.phases = phases;
        this.keyedArrays = keyedArrays;
        this.nodeManager = nodeManager;
        this.continues = services.base().node().settings().membership().continuesAfterLoss();
    }

    @Override
    public boolean begin() {
        areElementsLost = !phases.recoverFromLoss() && !phases.isOver();
        return !areElementsLost || continues || services.steppedArrays().canRecover();
    }

    @Override
    public void onRemoved(int lost, String reason) {
        if (areElementsLost && continues) {
            keyedArrays.endOwnedBy(services.logs()::canRollBack);
            nodeManager.continueWithout(lost, reason);
        } else if (areElementsLost) {
            keyedArrays.failAll("node " + lost + " is lost: " + reason);
        }
    }
}
