package io.tempo.internal.node;

import io.tempo.internal.coordinator.SteppedArrays;
import io.tempo.internal.keyed.KeyedEndings;
import io.tempo.internal.phases.PhaseLoop;

/** Passes the loss of a worker to the phases if they run, and otherwise to the stepped arrays. Only node 0 uses it. */
final class JobRecovery implements NodeLossHandler.Recovery {
    private final SteppedArrays steppedArrays;
    private final PhaseLoop phases;
    private final KeyedEndings keyedArrays;
    private volatile boolean keyedArraysMustFail;

    JobRecovery(SteppedArrays steppedArrays, PhaseLoop phases, KeyedEndings keyedArrays) {
        this.steppedArrays = steppedArrays;
        this.phases = phases;
        this.keyedArrays = keyedArrays;
    }

    @Override
    public boolean begin() {
        keyedArraysMustFail = !phases.recoverFromLoss() && !phases.isOver();
        return !keyedArraysMustFail || steppedArrays.canRecover();
    }

    @Override
    public void onRemoved(String loss) {
        if (keyedArraysMustFail) {
            keyedArrays.failAll(loss);
        }
    }
}
