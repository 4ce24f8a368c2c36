package io.tempo.cli.report.events;

import java.util.Arrays;

/**
 * What a move has done to the speed of its array. A <i>unit</i> is a step of a stepped array, or a call of a keyed one.
 *
 * @param beforeNanos the mean time of a unit before the move, or zero if the trace has too little to compare
 * @param unitsBefore how many units the trace has between the array's previous change and this move
 * @param unitsAfter how many it has between this move and the next change
 */
public record MoveEffect(Verdict verdict, double beforeNanos, double afterNanos, long unitsBefore, long unitsAfter) {
    static final MoveEffect UNKNOWN = new MoveEffect(Verdict.EVENTS_MISSING, 0, 0, 0, 0);

    private static final int FEWEST_SAMPLES = 3;
    private static final double STANDARD_ERRORS = 3;
    private static final double SMALLEST_CHANGE = 0.02;

    /** If a change of this share could hide in the noise, the report does not claim that there was none. */
    private static final double LARGEST_HIDDEN_CHANGE = 0.1;

    public enum Verdict {
        HELPED,
        /** The array is faster, but the units that followed have saved less than the pause took. */
        NOT_REPAID,
        HURT,
        NO_CHANGE,
        TOO_NOISY,
        TOO_FEW,
        /** The events that would tell were dropped, or lost with a node. */
        EVENTS_MISSING
    }

    /**
     * One side of a move.
     *
     * @param nanosPerUnit measurements from near the move
     * @param units all units on that side
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Samples(double[] nanosPerUnit, long units) {
        double mean() {
            return Arrays.stream(nanosPerUnit).average().orElseThrow();
        }

        double varianceOfMean() {
            double mean = mean();
            int count = nanosPerUnit.length;
            return Arrays.stream(nanosPerUnit)
                            .map(nanos -> (nanos - mean) * (nanos - mean))
                            .sum()
                    / (count - 1)
                    / count;
        }
    }

    static MoveEffect of(Samples before, Samples after, long pauseNanos) {
        if (Math.min(before.nanosPerUnit.length, after.nanosPerUnit.length) < FEWEST_SAMPLES) {
            return new MoveEffect(Verdict.TOO_FEW, 0, 0, before.units, after.units);
        }
        return new MoveEffect(judge(before, after, pauseNanos), before.mean(), after.mean(), before.units, after.units);
    }

    private static Verdict judge(Samples before, Samples after, long pauseNanos) {
        double gainNanos = before.mean() - after.mean();
        double noiseNanos = STANDARD_ERRORS * Math.sqrt(before.varianceOfMean() + after.varianceOfMean());
        if (Math.abs(gainNanos) <= Math.max(noiseNanos, SMALLEST_CHANGE * before.mean())) {
            return noiseNanos > LARGEST_HIDDEN_CHANGE * before.mean() ? Verdict.TOO_NOISY : Verdict.NO_CHANGE;
        }
        if (gainNanos < 0) {
            return Verdict.HURT;
        }
        return gainNanos * after.units >= pauseNanos ? Verdict.HELPED : Verdict.NOT_REPAID;
    }
}
