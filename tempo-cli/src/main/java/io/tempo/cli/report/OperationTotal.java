package io.tempo.cli.report;

import static io.tempo.cli.report.trace.Trace.BYTES;
import static io.tempo.cli.report.trace.Trace.LANE;
import static io.tempo.cli.report.trace.Trace.NOBODY;
import static io.tempo.cli.report.trace.Trace.START;

import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sums over all calls of one kind. Time in which the caller waited for a core does not count as waiting.
 *
 * @param longestWait the row of the longest one in the trace's waits, or {@link Trace#NOBODY} if these are sends
 */
record OperationTotal(Kind kind, long calls, long bytes, long waitedNanos, long longestNanos, int longestWait) {
    /** @param hosted whether main or an inbox made the calls. They mostly wait for the whole job */
    record Kind(String operation, @Nullable String tag, boolean hosted) {}

    static List<OperationTotal> allIn(Trace trace) {
        Map<Kind, OperationTotal> totals = new LinkedHashMap<>();
        Stream.concat(
                        countedRows(trace, trace.waits()).mapToObj(row -> ofWait(trace, row)),
                        countedRows(trace, trace.sends()).mapToObj(row -> ofSend(trace, row)))
                .forEach(call -> totals.merge(call.kind, call, OperationTotal::plus));
        return List.copyOf(totals.values());
    }

    private static IntStream countedRows(Trace trace, Table calls) {
        return IntStream.range(0, calls.size()).filter(row -> calls.get(row, START) <= trace.wholeNanos());
    }

    private static OperationTotal ofWait(Trace trace, int row) {
        Table waits = trace.waits();
        long nanos = nanosWithCore(trace, row);
        return new OperationTotal(kindOf(trace, waits, row), 1, waits.get(row, BYTES), nanos, nanos, row);
    }

    private static OperationTotal ofSend(Trace trace, int row) {
        Table sends = trace.sends();
        return new OperationTotal(kindOf(trace, sends, row), 1, sends.get(row, BYTES), 0, 0, NOBODY);
    }

    private static Kind kindOf(Trace trace, Table calls, int row) {
        Trace.Label label = trace.labelOf(calls, row);
        Trace.Chare caller = trace.chares().get(trace.chareOf(calls, row));
        return new Kind(label.operation(), label.tag(), caller.isHosted());
    }

    private static long nanosWithCore(Trace trace, int wait) {
        Table cores = trace.coreWaits();
        long lane = trace.waits().get(wait, LANE);
        long start = trace.waits().get(wait, START);
        long end = trace.countedEnd(trace.waits(), wait);
        long nanos = end - start;
        int core = Trace.firstEndingAfter(cores, lane, start);
        for (; core < cores.size() && cores.get(core, LANE) == lane && cores.get(core, START) < end; core++) {
            nanos -= Math.min(end, Trace.endOf(cores, core)) - Math.max(start, cores.get(core, START));
        }
        return Math.max(0, nanos);
    }

    private OperationTotal plus(OperationTotal other) {
        OperationTotal longer = other.longestNanos > longestNanos ? other : this;
        return new OperationTotal(
                kind,
                calls + other.calls,
                bytes + other.bytes,
                waitedNanos + other.waitedNanos,
                longer.longestNanos,
                longer.longestWait);
    }
}
