package io.tempo.cli.report.events;

import static io.tempo.cli.report.trace.Trace.LANE;
import static io.tempo.cli.report.trace.Trace.START;

import io.tempo.cli.report.events.MoveEffect.Samples;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The steps that an array has taken under one placement, without the pauses between them. Each move or recovery starts all
 * members anew, so each of them has one run under the placement, and all those runs hold the same steps.
 */
final class StepTimes {
    static final String END_OF_STEP = "the end of a step";
    static final String PAUSE = "pause between steps";

    /** The work of a step may change as the job goes on, so only those near the move are compared. */
    private static final int NEAREST_STEPS = 40;

    /** From this many steps on, the slowest is left out, since warming up or a garbage collection may have hit it. */
    private static final int ENOUGH_TO_TRIM = 5;

    // A step begins and ends when the first member gets there. The others may still wait for a core.
    private final List<Long> starts = new ArrayList<>();
    private final List<Long> ends = new ArrayList<>();

    /** Returns the rows of the waits that begin within a run. */
    static IntStream waitsIn(Trace trace, int run) {
        Table runs = trace.runs();
        long lane = runs.get(run, LANE);
        return IntStream.range(
                Trace.firstStartingFrom(trace.waits(), lane, runs.get(run, START)),
                Trace.firstStartingFrom(trace.waits(), lane, Trace.endOf(runs, run) + 1));
    }

    void addRun(Trace trace, int run) {
        // A run's first end of a step comes before any step.
        int step = -1;
        long startNanos = 0;
        for (int wait : waitsIn(trace, run).toArray()) {
            String operation = trace.labelOf(trace.waits(), wait).operation();
            long endNanos = Trace.endOf(trace.waits(), wait);
            if (operation.equals(END_OF_STEP) && endNanos <= trace.wholeNanos()) {
                note(step++, startNanos, endNanos);
                startNanos = endNanos;
            } else if (operation.equals(PAUSE)) {
                startNanos = endNanos;
            }
        }
    }

    private void note(int step, long startNanos, long endNanos) {
        if (step == ends.size()) {
            starts.add(startNanos);
            ends.add(endNanos);
        } else if (step >= 0) {
            starts.set(step, Math.min(starts.get(step), startNanos));
            ends.set(step, Math.min(ends.get(step), endNanos));
        }
    }

    Samples first() {
        return samples(0, Math.min(ends.size(), NEAREST_STEPS));
    }

    Samples last() {
        return samples(Math.max(0, ends.size() - NEAREST_STEPS), ends.size());
    }

    private Samples samples(int from, int to) {
        int count = to - from;
        return new Samples(
                IntStream.range(from, to)
                        .mapToDouble(step -> (double) (ends.get(step) - starts.get(step)))
                        .sorted()
                        .limit(count < ENOUGH_TO_TRIM ? count : count - 1)
                        .toArray(),
                ends.size());
    }
}
