package io.tempo.internal.trace;

import io.tempo.internal.address.ChareRef;
import java.util.List;

/**
 * All that one node has recorded. It can be sent to another.
 *
 * @param completeUntilNanos when the first event was dropped, or else when the recording ended
 */
public record Recording(
        List<ActivityTotals> activities,
        List<ChareTotals> chares,
        List<Traffic> traffic,
        Events events,
        long dropped,
        long completeUntilNanos,
        long endNanos) {
    public static final Recording LOST = new Recording(List.of(), List.of(), List.of(), new Events(), 0, -1, -1);

    public boolean isLost() {
        return endNanos < 0;
    }

    /** The sums for one activity. */
    static final class ActivityTotals {
        final int place;
        final Activity activity;
        long calls;
        long bytes;
        long nanos;

        ActivityTotals(int place, Activity activity) {
            this.place = place;
            this.activity = activity;
        }
    }

    /** The sums for one chare, which may live on another node and only have been waited for here. */
    static final class ChareTotals {
        static final int NOT_RUNNING = -1;

        final int place;
        final ChareRef chare;
        long waitedNanos;
        long awaitedNanos;
        int runRow = NOT_RUNNING;

        ChareTotals(int place, ChareRef chare) {
            this.place = place;
            this.chare = chare;
        }
    }

    /** What went to one other node. */
    static final class Traffic {
        final int peer;
        long packets;
        long bytes;

        Traffic(int peer) {
            this.peer = peer;
        }
    }
}
