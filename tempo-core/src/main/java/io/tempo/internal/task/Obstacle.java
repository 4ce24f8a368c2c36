package io.tempo.internal.task;

import java.util.Optional;

/**
 * What keeps a node from leaving the job.
 *
 * @param clause names the chare or the work, with no full stop
 * @param isLasting whether waiting is unlikely to remove it
 */
public record Obstacle(String clause, boolean isLasting) {
    public static Obstacle passing(String clause) {
        return new Obstacle(clause, false);
    }

    public static Obstacle lasting(String clause) {
        return new Obstacle(clause, true);
    }

    /** Picks the one to report: a lasting one if there is one, and otherwise the first. */
    public static Optional<Obstacle> worse(Optional<Obstacle> first, Optional<Obstacle> second) {
        return first.filter(Obstacle::isLasting)
                .or(() -> second.filter(Obstacle::isLasting))
                .or(() -> first)
                .or(() -> second);
    }
}
