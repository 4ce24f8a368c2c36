package io.tempo.internal.task;

import java.util.Optional;

/**
 * What keeps a node from leaving the job.
 *
 * @param clause names the chare or the work, with no full stop
 * @param isLasting whether waiting is unlikely to remove it
 */
public record LeaveObstacle(String clause, boolean isLasting) {
    public static LeaveObstacle passing(String clause) {
        return new LeaveObstacle(clause, false);
    }

    public static LeaveObstacle lasting(String clause) {
        return new LeaveObstacle(clause, true);
    }

    /** Picks the one to report: a lasting one if there is one, and otherwise the first. */
    public static Optional<LeaveObstacle> worse(Optional<LeaveObstacle> first, Optional<LeaveObstacle> second) {
        return first.filter(LeaveObstacle::isLasting)
                .or(() -> second.filter(LeaveObstacle::isLasting))
                .or(() -> first)
                .or(() -> second);
    }
}
