package io.tempo.internal.balance;

import java.util.Arrays;

/**
 * What the loads of some nodes' members come to. It has the same size for any number of them, and is enough to rule out
 * most moves.
 *
 * @param slowestNodeNanos the highest load of a node, divided by its cores
 */
public record LoadSummary(double slowestNodeNanos, long slowestMemberNanos, long totalNanos) {
    public static final LoadSummary NONE = new LoadSummary(0, 0, 0);

    static LoadSummary of(long[] loads, int cores) {
        long total = Arrays.stream(loads).sum();
        return new LoadSummary(
                (double) total / cores, Arrays.stream(loads).max().orElse(0), total);
    }

    public LoadSummary plus(LoadSummary other) {
        return new LoadSummary(
                Math.max(slowestNodeNanos, other.slowestNodeNanos),
                Math.max(slowestMemberNanos, other.slowestMemberNanos),
                totalNanos + other.totalNanos);
    }

    /** Returns a time that no other placement on this many cores could have saved more than. */
    double mostSavedNanos(int cores) {
        return Math.max(0, slowestNodeNanos - Math.max((double) slowestMemberNanos, (double) totalNanos / cores));
    }
}
