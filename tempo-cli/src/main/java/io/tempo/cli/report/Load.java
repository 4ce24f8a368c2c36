package io.tempo.cli.report;

import static io.tempo.cli.report.Trace.LANE;
import static io.tempo.cli.report.Trace.START;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** How long a group of chares computed, waited and slept while they ran. */
record Load(int chares, long computingNanos, long waitingNanos, long sleepingNanos) {
    static final Load NONE = new Load(0, 0, 0, 0);

    Load plus(Load other) {
        return new Load(
                chares + other.chares,
                computingNanos + other.computingNanos,
                waitingNanos + other.waitingNanos,
                sleepingNanos + other.sleepingNanos);
    }

    long totalNanos() {
        return computingNanos + waitingNanos + sleepingNanos;
    }

    static List<Load> byLane(Trace trace) {
        long[] running = insideRuns(trace, trace.runs());
        long[] waiting = insideRuns(trace, trace.waits());
        long[] sleeping = insideRuns(trace, trace.sleeps());
        List<Load> loads = new ArrayList<>();
        for (int lane = 0; lane < running.length; lane++) {
            long computing = Math.max(0, running[lane] - waiting[lane] - sleeping[lane]);
            loads.add(new Load(1, computing, waiting[lane], sleeping[lane]));
        }
        return loads;
    }

    /** Leaves out the main chare, which mostly waits for the job and would make node 0 look idle. */
    static List<Load> byNode(Trace trace, List<Load> byLane) {
        List<Load> loads = new ArrayList<>(Collections.nCopies(trace.header().nodes(), NONE));
        for (int index = 0; index < byLane.size(); index++) {
            Trace.Lane lane = trace.lanes().get(index);
            if (!trace.chares().get(lane.chare()).isMain()) {
                loads.set(lane.node(), loads.get(lane.node()).plus(byLane.get(index)));
            }
        }
        return loads;
    }

    /**
     * Sums, for each lane, the time of these slices that lies within the lane's runs. Both tables are sorted, so one
     * pass is enough.
     */
    private static long[] insideRuns(Trace trace, Table slices) {
        Table runs = trace.runs();
        long[] nanos = new long[trace.lanes().size()];
        int run = 0;
        int slice = 0;
        while (run < runs.size() && slice < slices.size()) {
            int lane = (int) runs.get(run, LANE);
            int order = Long.compare(lane, slices.get(slice, LANE));
            if (order == 0) {
                long runEnd = trace.countedEnd(runs, run);
                long sliceEnd = trace.countedEnd(slices, slice);
                long start = Math.max(runs.get(run, START), slices.get(slice, START));
                nanos[lane] += Math.max(0, Math.min(runEnd, sliceEnd) - start);
                order = Long.compare(
                        runs.get(run, START) + runs.get(run, Trace.DURATION),
                        slices.get(slice, START) + slices.get(slice, Trace.DURATION));
            }
            if (order < 0) {
                run++;
            } else {
                slice++;
            }
        }
        return nanos;
    }
}
