package io.tempo.cli.report.events;

import io.tempo.cli.report.events.MoveEffect.Samples;
import io.tempo.cli.report.trace.JobEvent;
import io.tempo.cli.report.trace.Search;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.stream.IntStream;

/** When the elements of a keyed array began their calls. Such an array has no steps, so its speed is its rate of calls. */
final class CallTimes {
    /** Each side of a move is cut into this many batches of calls. Their spread shows how steady the rate was. */
    private static final int BATCHES = 10;

    private static final int FEWEST_IN_A_BATCH = 10;

    private final long[] sortedNanos;

    CallTimes(Trace trace, int group) {
        Table waits = trace.waits();
        sortedNanos = IntStream.range(0, waits.size())
                .filter(row -> trace.chares().get(trace.chareOf(waits, row)).group() == group
                        && trace.labelOf(waits, row).operation().equals("receive"))
                .mapToLong(row -> Trace.endOf(waits, row))
                .filter(nanos -> nanos <= trace.wholeNanos())
                .sorted()
                .toArray();
    }

    /** Compares the calls just before a move with as many just after it, all of them between the two times. */
    MoveEffect effectOf(JobEvent move, long fromNanos, long toNanos) {
        int pauseStart = firstFrom(move.startNanos());
        int pauseEnd = firstFrom(move.endNanos());
        int callsBefore = Math.max(0, pauseStart - firstFrom(fromNanos));
        int callsAfter = Math.max(0, firstFrom(toNanos) - pauseEnd);
        int batch = (Math.min(callsBefore, callsAfter) - 1) / BATCHES;
        return MoveEffect.of(
                new Samples(nanosPerCall(pauseStart - 1 - BATCHES * batch, batch), callsBefore),
                new Samples(nanosPerCall(pauseEnd, batch), callsAfter),
                move.durationNanos());
    }

    private int firstFrom(long nanos) {
        return Search.firstWhere(0, sortedNanos.length, call -> sortedNanos[call] >= nanos);
    }

    private double[] nanosPerCall(int firstCall, int batch) {
        return IntStream.range(0, batch < FEWEST_IN_A_BATCH ? 0 : BATCHES)
                .map(number -> firstCall + number * batch)
                .mapToDouble(call -> (double) (sortedNanos[call + batch] - sortedNanos[call]) / batch)
                .toArray();
    }
}
