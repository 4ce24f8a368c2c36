package io.tempo.internal.trace;

import java.util.List;

/**
 * All that one node has recorded. It can be sent to another.
 *
 * @param events in parts. All events of one chare are in the same part, in the order in which they were recorded
 * @param completeUntilNanos when the first event was dropped, or else when the recording ended
 */
public record Recording(
        int cores,
        List<ActivityTotals> activities,
        List<ChareTotals> chares,
        List<Traffic> traffic,
        List<Events> events,
        long dropped,
        long completeUntilNanos,
        long endNanos) {
    public static final Recording LOST = new Recording(0, List.of(), List.of(), List.of(), List.of(), 0, -1, -1);

    public boolean isLost() {
        return endNanos < 0;
    }

    /** The totals for one activity. Events refer to it by {@code index}. */
    static final class ActivityTotals {
        final int index;
        final Activity activity;
        long calls;
        long bytes;
        long nanos;

        ActivityTotals(int index, Activity activity) {
            this.index = index;
            this.activity = activity;
        }

        void add(ActivityTotals part) {
            calls += part.calls;
            bytes += part.bytes;
            nanos += part.nanos;
        }
    }

    /** What went to one other node. */
    record Traffic(int peer, long packets, long bytes) {}
}
