package io.tempo.internal.coordinator;

import io.tempo.internal.address.Placement;
import io.tempo.internal.trace.job.MoveReason;

/**
 * Where a stepped array's members should go, and why.
 *
 * @param detail what the balancer has measured, or empty
 */
record PlannedMove(Placement placement, MoveReason reason, String detail) {
    PlannedMove(Placement placement, MoveReason reason) {
        this(placement, reason, "");
    }
}
