package io.tempo.internal.trace;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.trace.Events.Event;
import io.tempo.internal.trace.TraceOutput.Track;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** One node's events, with the indices of its {@link Recording} looked up. */
final class NodeSlices {
    private final int node;
    private final Recording recording;
    private final Map<Integer, Activity> activities = new HashMap<>();
    private final int[] tids;

    /** @param peerTid {@link Events#NO_CHARE} if it has no peer */
    record Slice(Track track, Activity activity, int peerTid, Event event) {}

    interface Visitor {
        void visit(Slice slice) throws IOException;
    }

    NodeSlices(int node, Recording recording, ChareNumbers chares) {
        this.node = node;
        this.recording = recording;
        recording.activities().forEach(totals -> activities.put(totals.index, totals.activity));
        tids = new int[recording.chares().isEmpty() ? 0 : recording.chares().getLast().index + 1];
        recording.chares().forEach(totals -> tids[totals.index] = chares.tidOf(totals));
    }

    /** Visits them in the same order each time. Those of one chare come in the order in which they were recorded. */
    void forEach(Visitor visitor) throws IOException {
        for (Events part : recording.events()) {
            for (int row = 0; row < part.size(); row++) {
                Event event = part.get(row);
                visitor.visit(new Slice(
                        new Track(node, tids[event.chare()]),
                        requireNonNull(activities.get(event.activity())),
                        event.peer() == Events.NO_CHARE ? Events.NO_CHARE : tids[event.peer()],
                        event));
            }
        }
    }
}
