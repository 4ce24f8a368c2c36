package io.tempo.internal.keyed;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.task.BackgroundTask;
import io.tempo.internal.task.NodeTasks;
import io.tempo.internal.trace.job.MoveReason;
import io.tempo.spi.Wait;
import java.io.IOException;
import java.util.function.Consumer;

/** Gives the nodes of a keyed array new ranges, and moves the elements. Node 0 leads it. */
final class Migration {
    /*
     * No call is lost or reordered, because every step ends on all nodes, with their links drained, before the next begins:
     *
     * 1. The gates close. Then every call is in a gate, at its home, or on its way from there to a guest.
     * 2. The ranges change. Then every call is in a gate or at its element.
     * 3. The elements move, with their calls.
     * 4. The gates open, and their calls go to the new homes.
     * 5. The elements run again. If one that has moved ran sooner, its new calls could overtake those that it has left in
     *    the gate of its old node.
     */

    private Migration() {}

    /** {@code reason} and {@code detail} go into the trace. */
    static ElementTransfer.Report run(
            KeyedServices services,
            Id id,
            KeyRanges ranges,
            int[] nodes,
            MoveReason reason,
            String detail,
            BackgroundTask leader)
            throws IOException {
        long beganNanos = services.node().scheduler().nowNanos();
        Wait wait = () -> "for the elements of " + id + " to move";
        NodeTasks.On<KeyedArrays> shares = services.tasks().on(nodes, KeyedArrays.class, leader, wait);
        shares.run((arrays, task) -> drainAfter(arrays, id, task, KeyedArray::hold));
        shares.run((arrays, task) -> drainAfter(arrays, id, task, array -> array.setRanges(ranges)));
        ElementTransfer.Report report = services.tasks()
                .on(nodes, ElementTransfer.class, leader, wait)
                .ask((transfer, task) -> transfer.sendGuests(id, task), ElementTransfer.Report::plus);
        shares.run((arrays, task) -> drainAfter(arrays, id, task, array -> array.gate.open()));
        shares.run((arrays, task) -> arrays.ifLive(id, KeyedArray::release));
        services.node().jobEvents().elementsMoved(id, report.transfers(), reason, detail, beganNanos);
        return report;
    }

    static void drainAfter(KeyedArrays arrays, Id id, BackgroundTask task, Consumer<KeyedArray> step) {
        arrays.ifLive(id, step);
        task.awaitDrain();
    }
}
