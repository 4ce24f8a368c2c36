package io.tempo.internal.balance;

import io.tempo.internal.address.KeyRanges;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Does for a keyed array what {@link MoveReview} does for a stepped one. A keyed array has no step to time, so a move has
 * paid if the nodes together compute more in a second than before. Sending calls to other nodes counts as computing, so
 * they must also not have run clearly fewer calls in a second.
 */
public final class RangeReview {
    /** A move has paid if it gains this share of the threshold. A smaller share would let noise pass for a gain. */
    private static final double SHARE_THAT_PAYS = 0.5;

    /** Below this share of the load before an undone move, the program is in a lull. */
    private static final double SHARE_IN_A_LULL = 0.5;

    private final double threshold;
    private final Queue<Work> latest = new ArrayDeque<>();
    private @Nullable Trial trial;
    private int undoneInARow;
    private double loadBeforeUndoneMove;

    /** The measurements since the last move or undo. */
    private long measurements;

    /** What an array has done in some time. */
    public record Work(long computedNanos, long calls, long lastedNanos) {
        Work plus(Work other) {
            return new Work(computedNanos + other.computedNanos, calls + other.calls, lastedNanos + other.lastedNanos);
        }

        double load() {
            return (double) computedNanos / lastedNanos;
        }

        double callRate() {
            return (double) calls / lastedNanos;
        }
    }

    private record Trial(KeyRanges ranges, Work work) {}

    public RangeReview(double threshold) {
        this.threshold = threshold;
    }

    private Work latestWork() {
        return latest.stream().reduce(new Work(0, 0, 0), Work::plus);
    }

    public void onMove(KeyRanges before) {
        trial = new Trial(before, latestWork());
        measurements = 0;
    }

    /** Takes a measurement. Returns the way back if the last move has been measured for long enough, and did not pay. */
    public Optional<KeyRanges> review(Work work) {
        measurements++;
        latest.add(work);
        if (latest.size() > Balancer.MEASUREMENTS) {
            latest.remove();
        }
        Trial before = trial;
        if (before == null && work.load() < SHARE_IN_A_LULL * loadBeforeUndoneMove) {
            // The load falls on the old ranges too, so the move may not have been to blame, and needs no rest.
            undoneInARow = 0;
        }
        if (before == null || measurements < Balancer.MEASUREMENTS) {
            return Optional.empty();
        }
        trial = null;
        Work after = latestWork();
        if (after.load() > before.work.load() * (1 + SHARE_THAT_PAYS * threshold)
                && after.callRate() >= before.work.callRate() * (1 - threshold)) {
            undoneInARow = 0;
            return Optional.empty();
        }
        undoneInARow++;
        loadBeforeUndoneMove = before.work.load();
        measurements = 0;
        return Optional.of(before.ranges);
    }

    /** Tells whether another move may be tried. After an undo that takes a rest, which doubles each time. */
    public boolean allowsMove() {
        return trial == null && (undoneInARow == 0 || measurements >= MoveReview.restAfter(undoneInARow));
    }
}
