package io.tempo.cli.report.analysis;

import io.tempo.cli.report.graph.Events;

/** The sums over each chare's events. */
final class Totals {
    /** Computing and sleeping. */
    final long[] own;

    final long[] preempted;

    /** The node on which the chare spent most of its own time, or {@link Events#NONE} if it has no events. */
    final int[] home;

    Totals(Events events) {
        own = new long[events.chares()];
        preempted = new long[events.chares()];
        home = new int[events.chares()];
        long[] ownByLane = new long[events.trace.lanes().size()];
        for (int chare = 0; chare < events.chares(); chare++) {
            int busiest = Events.NONE;
            for (int event = events.firstOf(chare); event < events.limitOf(chare); event++) {
                own[chare] += events.own(event);
                preempted[chare] += events.preempted[event];
                ownByLane[events.lane[event]] += events.own(event);
                if (busiest == Events.NONE || ownByLane[events.lane[event]] > ownByLane[events.lane[busiest]]) {
                    busiest = event;
                }
            }
            home[chare] = busiest == Events.NONE ? Events.NONE : events.nodeOf(busiest);
        }
    }
}
