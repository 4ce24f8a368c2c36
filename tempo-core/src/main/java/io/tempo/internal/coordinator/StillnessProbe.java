package io.tempo.internal.coordinator;

import io.tempo.internal.address.Id;
import io.tempo.internal.codec.value.Fingerprint;
import io.tempo.internal.steps.StepParticipants;
import io.tempo.internal.task.BackgroundTask;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;

/**
 * Finds out whether some stepped arrays are <i>still</i>: neither their members nor their children can run until a new
 * message comes.
 */
final class StillnessProbe {
    /**
     * How many readings in a row must be equal. Each reading drains the links once. A chain of up to three messages may
     * be under way: a repeated send, the news that it was repeated, and the logged reply that this releases. One more
     * reading is needed to see the effect of the last.
     */
    private static final int READINGS = 4;

    private static final long RUNNING = -1;

    private StillnessProbe() {}

    static boolean areStill(LiveNodes nodes, List<SteppedArray> arrays) throws IOException {
        List<Id> ids = arrays.stream().map(SteppedArray::id).toList();
        long first = RUNNING;
        for (int reading = 0; reading < READINGS; reading++) {
            long parks = nodes.askNodes(
                    (participants, task) -> read(ids, participants, task),
                    (some, others) ->
                            some == RUNNING || others == RUNNING ? RUNNING : (some + others) & Long.MAX_VALUE);
            if (parks == RUNNING || (reading > 0 && parks != first)) {
                return false;
            }
            first = parks;
        }
        return true;
    }

    /** Returns a number that changes whenever one of the arrays' chares on this node has run, or {@link #RUNNING}. */
    private static long read(List<Id> arrays, StepParticipants participants, BackgroundTask task) {
        long reading = 0;
        for (Id array : arrays) {
            OptionalLong parks = participants.of(array).readParks();
            if (parks.isEmpty()) {
                return RUNNING;
            }
            reading += parks.getAsLong();
        }
        task.awaitDrain();
        return Fingerprint.mix(task.node.index(), reading) & Long.MAX_VALUE;
    }
}
