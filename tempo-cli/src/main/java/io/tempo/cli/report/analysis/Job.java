package io.tempo.cli.report.analysis;

import io.tempo.cli.report.graph.Cores;
import io.tempo.cli.report.graph.Events;
import io.tempo.cli.report.graph.Graph;
import io.tempo.cli.report.graph.Replay;
import io.tempo.cli.report.trace.Trace;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** What the searches for each kind of cause know about the job. */
record Job(
        Graph graph, Cores cores, Replay replay, Totals totals, List<Farm> farms, List<Peers> peers, DelayCosts costs) {
    static Job of(Trace trace) {
        Graph graph = Graph.of(trace);
        Cores cores = new Cores(graph.events);
        Replay replay = new Replay(graph, cores);
        Totals totals = new Totals(graph.events);
        List<Farm> farms = Farm.allIn(graph, totals);
        List<Peers> peers = Peers.allIn(graph.events, totals, farms);
        return new Job(graph, cores, replay, totals, farms, peers, new DelayCosts(graph, cores, replay));
    }

    Events events() {
        return graph.events;
    }

    Trace trace() {
        return graph.events.trace;
    }

    /** Returns the greater of a saving in a replay and the best in any farm. */
    long withFarms(long replayedNanos, ToLongFunction<Farm> saving) {
        return Math.max(replayedNanos, farms.stream().mapToLong(saving).max().orElse(0));
    }

    double shareOfRun(long nanos) {
        return (double) nanos / (double) Math.max(1, trace().wholeNanos());
    }

    /** Ends a verdict. */
    String shorter(long savedNanos) {
        String run = trace().wholeNanos() < trace().endNanos() ? "the traced part of the run" : "the run";
        return run + " would be " + Words.duration(savedNanos) + " (" + Math.round(100 * shareOfRun(savedNanos))
                + "%) shorter.";
    }

    List<Integer> nodesOf(int chare) {
        return IntStream.range(events().firstOf(chare), events().limitOf(chare))
                .map(events()::nodeOf)
                .distinct()
                .sorted()
                .boxed()
                .toList();
    }

    String nameAndPlace(int chare) {
        List<Integer> nodes = nodesOf(chare);
        return trace().chares().get(chare).name() + (nodes.isEmpty() ? "" : " on " + Words.nodes(nodes));
    }
}
