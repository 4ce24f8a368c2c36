package io.tempo.cli.report;

import static io.tempo.cli.report.trace.Trace.LANE;
import static io.tempo.cli.report.trace.Trace.START;

import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** How long a group of chares computed, waited for a core, waited in Tempo calls and slept. No time counts twice. */
record Load(int chares, long computingNanos, long coreWaitNanos, long waitingNanos, long sleepingNanos) {
    static final Load NONE = new Load(0, 0, 0, 0, 0);

    Load plus(Load other) {
        return new Load(
                chares + other.chares,
                computingNanos + other.computingNanos,
                coreWaitNanos + other.coreWaitNanos,
                waitingNanos + other.waitingNanos,
                sleepingNanos + other.sleepingNanos);
    }

    long totalNanos() {
        return computingNanos + coreWaitNanos + waitingNanos + sleepingNanos;
    }

    static List<Load> byLane(Trace trace) {
        Table cores = trace.coreWaits();
        long[] running = overlap(trace, trace.runs(), trace.runs());
        long[] waiting = overlap(trace, trace.runs(), trace.waits());
        long[] sleeping = overlap(trace, trace.runs(), trace.sleeps());
        long[] withoutCore = overlap(trace, cores, cores);
        long[] inRuns = overlap(trace, trace.runs(), cores);
        long[] inWaits = overlap(trace, trace.waits(), cores);
        long[] inSleeps = overlap(trace, trace.sleeps(), cores);
        List<Load> loads = new ArrayList<>();
        for (int lane = 0; lane < running.length; lane++) {
            long waited = Math.max(0, waiting[lane] - inWaits[lane]);
            long slept = Math.max(0, sleeping[lane] - inSleeps[lane]);
            long computed = Math.max(0, running[lane] - inRuns[lane] - waited - slept);
            loads.add(new Load(1, computed, withoutCore[lane], waited, slept));
        }
        return loads;
    }

    /** Leaves out the main chare and inboxes, which mostly wait for the job and would make their node look idle. */
    static List<Load> byNode(Trace trace, List<Load> byLane) {
        List<Load> loads = new ArrayList<>(Collections.nCopies(trace.header().nodes(), NONE));
        for (int index = 0; index < byLane.size(); index++) {
            Trace.Lane lane = trace.lanes().get(index);
            if (!trace.chares().get(lane.chare()).isHosted()) {
                loads.set(lane.node(), loads.get(lane.node()).plus(byLane.get(index)));
            }
        }
        return loads;
    }

    /** Sums, for each lane, the time that lies in a slice of both tables. They are sorted, so one pass is enough. */
    private static long[] overlap(Trace trace, Table outer, Table inner) {
        long[] nanos = new long[trace.lanes().size()];
        int around = 0;
        int within = 0;
        while (around < outer.size() && within < inner.size()) {
            int lane = (int) outer.get(around, LANE);
            int order = Long.compare(lane, inner.get(within, LANE));
            if (order == 0) {
                long start = Math.max(outer.get(around, START), inner.get(within, START));
                long end = Math.min(trace.countedEnd(outer, around), trace.countedEnd(inner, within));
                nanos[lane] += Math.max(0, end - start);
                order = Long.compare(Trace.endOf(outer, around), Trace.endOf(inner, within));
            }
            if (order < 0) {
                around++;
            } else {
                within++;
            }
        }
        return nanos;
    }
}
