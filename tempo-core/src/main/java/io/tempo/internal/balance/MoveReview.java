package io.tempo.internal.balance;

import io.tempo.internal.address.Placement;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Undoes a move that has not made the steps faster, and keeps it from being made again soon. Computing times cannot show
 * what a move will cost in messages, so only trying it can.
 */
public final class MoveReview {
    /** A move has paid if it saves this share of the threshold. */
    private static final double SHARE_THAT_PAYS = 0.1;

    private static final int FIRST_REST_MEASUREMENTS = 32;
    private static final int MOST_DOUBLINGS = 10;

    private final double threshold;
    private @Nullable Trial trial;
    private int undoneInARow;
    private double undoneStepNanos;

    /** A move that is proposed or made, with the balancer that measured the placement before it. */
    private record Trial(Balancer before, double stepNanos) {}

    public MoveReview(double threshold) {
        this.threshold = threshold;
    }

    public void onMoveProposed(Balancer proposer) {
        trial = new Trial(proposer, proposer.latestStepNanos());
    }

    /** Judges the last move, once {@code current} has measured it for long enough. Returns the way back if it did not pay. */
    public Optional<Balancer.Proposal> review(Balancer current) {
        Trial judged = trial;
        if (judged == null || judged.before.equals(current) || !current.hasMeasuredEnough()) {
            return Optional.empty();
        }
        trial = null;
        double stepNanos = current.fastestStepNanos();
        if (stepNanos < judged.stepNanos * (1 - SHARE_THAT_PAYS * threshold)) {
            undoneInARow = 0;
            return Optional.empty();
        }
        undoneInARow++;
        undoneStepNanos = stepNanos;
        Placement back = judged.before.placement();
        return Optional.of(new Balancer.Proposal(
                back,
                String.format(
                        Locale.ROOT,
                        "the last move did not pay, since a step took %.2f ms before it and %.2f ms after it",
                        judged.stepNanos / 1e6,
                        stepNanos / 1e6)));
    }

    /**
     * Tells whether another move may be tried. After an undo that takes a rest, which doubles each time. But if the steps
     * are now slower than under the undone move, the work has grown, and the move was not to blame.
     */
    public boolean allowsMove(Balancer current) {
        return undoneInARow == 0
                || current.measurement() >= restAfter(undoneInARow)
                || current.fastestStepNanos() > undoneStepNanos * (1 + threshold);
    }

    /** Returns how many measurements pass before the next try. */
    static long restAfter(int undoneInARow) {
        return (long) FIRST_REST_MEASUREMENTS << Math.min(undoneInARow - 1, MOST_DOUBLINGS);
    }
}
