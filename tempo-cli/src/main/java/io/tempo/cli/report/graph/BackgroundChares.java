package io.tempo.cli.report.graph;

import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Finds the chares that go by the clock, such as a heartbeat. One that runs until it is stopped takes as long in every
 * replay, and so would hide every saving. Their ends therefore count only through the chares that wait for them.
 */
final class BackgroundChares {
    /** The share of its time that such a chare spends in sleeps, and in waits for timeouts and timers. */
    private static final double LEAST_SHARE = 0.9;

    private BackgroundChares() {}

    static BitSet in(Graph graph) {
        BitSet found = new BitSet();
        if (isMainMostlyOutsideTempo(graph.events)) {
            // It may be blocked on a future, and so wait for one of them in a way that the trace does not show.
            return found;
        }
        IntStream.range(0, graph.events.chares())
                .filter(chare -> isBackground(graph, chare))
                .forEach(found::set);
        return found;
    }

    private static boolean isMainMostlyOutsideTempo(Events events) {
        long outsideNanos = IntStream.range(0, events.size())
                .filter(events::isHosted)
                .mapToLong(event -> events.computing[event])
                .sum();
        return 2 * outsideNanos > events.trace.wholeNanos();
    }

    private static boolean isBackground(Graph graph, int chare) {
        Events events = graph.events;
        long clockNanos = 0;
        long allNanos = 0;
        for (int event = events.firstOf(chare); event < events.limitOf(chare); event++) {
            clockNanos += isEndedByClock(graph, event) ? events.duration(event) : 0;
            allNanos +=
                    events.computing[event] + (graph.reason[event] == Graph.Reason.IDLE ? 0 : events.duration(event));
        }
        return (double) clockNanos > LEAST_SHARE * (double) allNanos && !events.isHosted(events.firstOf(chare));
    }

    private static boolean isEndedByClock(Graph graph, int event) {
        return graph.events.type[event] == EventType.SLEEP
                || (graph.isOpenWait(event)
                        && Operations.NOT_FOR_RESULTS.contains(
                                graph.events.labelOf(event).operation()));
    }
}
