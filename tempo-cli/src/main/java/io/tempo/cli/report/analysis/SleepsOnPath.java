package io.tempo.cli.report.analysis;

import static io.tempo.cli.report.trace.Trace.LANE;
import static io.tempo.cli.report.trace.Trace.START;

import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;

/** Gives the sleeps on a critical path segments of their own, so that the page can name them and draw them on their rows. */
final class SleepsOnPath {
    @SuppressWarnings("EnumOrdinal")
    static final int SLEEPING = CriticalPath.Kind.SLEEPING.ordinal();

    private final Table sleeps;
    private final Table segments = new Table(CriticalPath.KIND + 1);

    private SleepsOnPath(Table sleeps) {
        this.sleeps = sleeps;
    }

    static Table split(Table path, Table sleeps) {
        SleepsOnPath split = new SleepsOnPath(sleeps);
        for (int row = 0; row < path.size(); row++) {
            long lane = path.get(row, LANE);
            long start = path.get(row, START);
            long end = Trace.endOf(path, row);
            long kind = path.get(row, CriticalPath.KIND);
            if (CriticalPath.kindOf(path, row) == CriticalPath.Kind.OTHER) {
                split.addWithSleeps(lane, start, end, kind);
            } else {
                split.add(lane, start, end, kind);
            }
        }
        return split.segments;
    }

    private void addWithSleeps(long lane, long start, long end, long kind) {
        int sleep = Trace.firstEndingAfter(sleeps, lane, start);
        long reached = start;
        for (; sleep < sleeps.size() && sleeps.get(sleep, LANE) == lane && sleeps.get(sleep, START) < end; sleep++) {
            long fallsAsleep = Math.max(reached, sleeps.get(sleep, START));
            add(lane, reached, fallsAsleep, kind);
            reached = Math.clamp(Trace.endOf(sleeps, sleep), fallsAsleep, end);
            add(lane, fallsAsleep, reached, SLEEPING);
        }
        add(lane, reached, end, kind);
    }

    private void add(long lane, long start, long end, long kind) {
        if (start < end) {
            segments.add(lane, start, end - start, kind);
        }
    }
}
