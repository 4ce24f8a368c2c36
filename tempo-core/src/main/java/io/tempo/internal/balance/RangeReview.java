package io.tempo.internal.balance;

import io.tempo.internal.address.KeyRanges;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Does for a keyed array what {@link MoveReview} does for a stepped one. A keyed array has no step to time, so a move has
 * paid if the nodes together compute more in a second than before. Sending calls to other nodes counts as computing, so
 * they must also not have run clearly fewer calls in a second.
 */
public final class RangeReview {
    private final double threshold;
    private @Nullable Trial trial;
    private int undoneInARow;

    /** The measurements since the last move or undo. */
    private long measurements;

    /** What an array gets done in a nanosecond. */
    public record Rate(double computedNanos, double calls) {}

    private record Trial(KeyRanges before, Rate rate) {}

    public RangeReview(double threshold) {
        this.threshold = threshold;
    }

    public void onMove(KeyRanges before, Rate rate) {
        trial = new Trial(before, rate);
        measurements = 0;
    }

    /** Takes a measurement. Returns the way back if it is the last chance of a move, and none has shown that it paid. */
    public Optional<KeyRanges> review(Rate rate) {
        measurements++;
        Trial judged = trial;
        if (judged == null) {
            return Optional.empty();
        }
        if (rate.computedNanos > judged.rate.computedNanos * (1 + MoveReview.SHARE_THAT_PAYS * threshold)
                && rate.calls >= judged.rate.calls * (1 - threshold)) {
            trial = null;
            undoneInARow = 0;
        } else if (measurements >= Balancer.MEASUREMENTS) {
            trial = null;
            undoneInARow++;
            measurements = 0;
            return Optional.of(judged.before);
        }
        return Optional.empty();
    }

    /** Tells whether another move may be tried. After an undo that takes a rest, which doubles each time. */
    public boolean allowsMove() {
        return trial == null && (undoneInARow == 0 || measurements >= MoveReview.restAfter(undoneInARow));
    }
}
