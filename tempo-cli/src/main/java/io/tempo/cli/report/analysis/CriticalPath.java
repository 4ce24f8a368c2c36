package io.tempo.cli.report.analysis;

import static io.tempo.cli.report.graph.Events.NONE;

import io.tempo.cli.report.graph.Cores;
import io.tempo.cli.report.graph.Events;
import io.tempo.cli.report.graph.Graph;
import io.tempo.cli.report.graph.Replay;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The chain of computing and messages that decided when the job ended. It is found backwards from the end: where a chare
 * waited, the path goes to whatever ended that wait, or to the chare that had the core.
 */
public final class CriticalPath {
    /** The column of a segment's {@link Kind}, after {@link Trace#LANE}, {@link Trace#START} and {@link Trace#DURATION}. */
    public static final int KIND = 3;

    /** What the job was waiting for in a segment. A table holds the ordinal. */
    public enum Kind {
        COMPUTING,
        CORE,
        NETWORK,

        /** A pause, the start of a chare, or a wait whose cause the trace does not show. */
        OTHER,

        SLEEPING
    }

    private record Segment(int lane, long start, long end, Kind kind) {}

    private final Graph graph;
    private final Events events;
    private final Cores cores;
    private final Replay replay;
    private final Deque<Segment> segments = new ArrayDeque<>();
    private long reachedNanos;

    private CriticalPath(Graph graph, Cores cores, Replay replay) {
        this.graph = graph;
        this.events = graph.events;
        this.cores = cores;
        this.replay = replay;
    }

    /** Returns the segments in the order of time. Each begins where the one before ends. */
    @SuppressWarnings("EnumOrdinal")
    static Table of(Graph graph, Cores cores, Replay replay) {
        CriticalPath path = new CriticalPath(graph, cores, replay);
        int event = path.lastEvent();
        path.reachedNanos = event == NONE ? 0 : graph.events.start[event];
        while (event != NONE) {
            event = path.followBack(event);
        }
        Table table = new Table(KIND + 1);
        path.segments.forEach(
                segment -> table.add(segment.lane, segment.start, segment.end - segment.start, segment.kind.ordinal()));
        return SleepsOnPath.split(table, graph.events.trace.sleeps());
    }

    @SuppressWarnings("EnumOrdinal")
    public static Kind kindOf(Table path, int row) {
        return Kind.values()[(int) path.get(row, KIND)];
    }

    /** A chare that is idle or goes by the clock until the job closes has not decided when it did. */
    private int lastEvent() {
        int last = NONE;
        for (int chare = 0; chare < events.chares(); chare++) {
            int end = events.limitOf(chare) - 1;
            if (end > events.firstOf(chare) && !graph.isBackground(chare)) {
                int done = graph.reason[end - 1] == Graph.Reason.IDLE ? end - 1 : end;
                last = last == NONE || events.start[done] > events.start[last] ? done : last;
            }
        }
        return last;
    }

    /** Adds the path that leads up to the start of an event, back to the start of the event that it returns. */
    private int followBack(int event) {
        if (events.isFirst(event)) {
            return NONE;
        }
        long computesFrom = events.start[event] - events.computing[event];
        add(event, computesFrom, Kind.COMPUTING);
        int predecessor = cores.predecessorOf(event);
        if (predecessor != NONE) {
            add(event, events.start[predecessor], Kind.CORE);
            return predecessor;
        }
        add(event, computesFrom - events.preempted[event] - events.queued[event], Kind.CORE);
        int previous = event - 1;
        add(event, events.end[previous], Kind.OTHER);
        int cause = replay.causeOfDelay(previous);
        int next = cause == NONE ? previous : cause;
        add(previous, events.start[next], graph.usesNetwork[previous] ? Kind.NETWORK : Kind.OTHER);
        return next;
    }

    /** Extends the path back to a time, on the lane of an event. */
    private void add(int event, long fromNanos, Kind kind) {
        if (fromNanos >= reachedNanos) {
            return;
        }
        Segment following = segments.peekFirst();
        boolean joins = following != null && following.lane == events.lane[event] && following.kind == kind;
        long toNanos = joins ? segments.removeFirst().end : reachedNanos;
        segments.addFirst(new Segment(events.lane[event], fromNanos, toNanos, kind));
        reachedNanos = fromNanos;
    }
}
