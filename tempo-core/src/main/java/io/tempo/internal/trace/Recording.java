package io.tempo.internal.trace;

import io.tempo.internal.address.ChareRef;
import java.util.List;

/**
 * All that one node has recorded. It can be sent to another.
 *
 * @param events in parts. All events of one chare are in the same part, in the order in which they were recorded
 * @param completeUntilNanos when the first event was dropped, or else when the recording ended
 */
public record Recording(
        List<ActivityTotals> activities,
        List<ChareTotals> chares,
        List<Traffic> traffic,
        List<Events> events,
        long dropped,
        long completeUntilNanos,
        long endNanos) {
    public static final Recording LOST = new Recording(List.of(), List.of(), List.of(), List.of(), 0, -1, -1);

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

    /** The totals for one chare. It may be on another node, and appear here only because a chare here waited for it. */
    static final class ChareTotals {
        static final int NOT_RUNNING = -1;

        final int index;
        final ChareRef chare;
        long waitedNanos;
        long awaitedNanos;
        int runRow = NOT_RUNNING;

        ChareTotals(int index, ChareRef chare) {
            this.index = index;
            this.chare = chare;
        }

        synchronized void addAwaited(long nanos) {
            awaitedNanos += nanos;
        }
    }

    /** What went to one other node. */
    record Traffic(int peer, long packets, long bytes) {}
}
