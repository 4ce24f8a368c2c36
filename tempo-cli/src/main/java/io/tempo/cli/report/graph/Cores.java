package io.tempo.cli.report.graph;

import java.util.stream.IntStream;

/** Which stretches used each node's cores, and when. */
public final class Cores {
    /** The share of a node's computing that may lie beyond its cores. Measured times are not exact. */
    private static final double TOLERANCE = 0.15;

    private final Events events;

    /** By node, the events whose stretches held a core, in the order of their ends. */
    public final Buckets stretches;

    private final int[] limits;

    public Cores(Events events) {
        this.events = events;
        int nodes = events.trace.header().nodes();
        IntStream holders =
                IntStream.range(0, events.size()).filter(event -> events.held(event) > 0 && events.sharesCores(event));
        stretches = Buckets.of(nodes, Buckets.sorted(holders, event -> events.start[event]), events::nodeOf);
        limits = IntStream.range(0, nodes).map(this::findLimit).toArray();
    }

    /**
     * Returns how many chares of a node can compute at once. It is zero if the trace does not say, or if more than that seem
     * to have computed, as chares do that block outside Tempo.
     */
    public int limitOf(int node) {
        return limits[node];
    }

    private int findLimit(int node) {
        int cores = events.trace.header().coresOf(node);
        long[] ends =
                stretches.stream(node).mapToLong(event -> events.start[event]).toArray();
        long[] starts = stretches.stream(node)
                .mapToLong(event -> events.start[event] - events.held(event))
                .sorted()
                .toArray();
        double total = 0;
        double beyond = 0;
        // More than n stretches are under way from the start of the (k + n)-th until the end of the k-th.
        for (int at = 0; at < ends.length; at++) {
            total += (double) (ends[at] - starts[at]);
            beyond += cores < ends.length - at ? (double) Math.max(0, ends[at] - starts[at + cores]) : 0;
        }
        return beyond <= TOLERANCE * total ? cores : 0;
    }

    /** Returns the position in {@link #stretches} after the last one of the node that had ended by then. */
    public int positionAt(int node, long nanos) {
        return stretches.positionAfter(node, event -> events.start[event], nanos);
    }

    /** Returns the event whose stretch gave up a core last while this one's was queued, or {@link Events#NONE}. */
    public int predecessorOf(int event) {
        int node = events.nodeOf(event);
        long gotCore = events.start[event] - events.held(event);
        int after = positionAt(node, Math.min(gotCore, events.start[event] - 1));
        return after > positionAt(node, gotCore - events.queued[event]) ? stretches.at(after - 1) : Events.NONE;
    }
}
