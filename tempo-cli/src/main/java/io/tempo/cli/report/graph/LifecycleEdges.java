package io.tempo.cli.report.graph;

import static io.tempo.cli.report.graph.Events.NONE;

import io.tempo.cli.report.trace.Search;
import io.tempo.cli.report.trace.Trace;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has the start of a chare depend on its creation, and a wait for results on the ends of other chares. */
final class LifecycleEdges {
    private final Graph graph;
    private final Events events;
    private final List<Trace.Chare> chares;
    private final int main;

    // By group.
    private final int[] spawn;
    private final int[] allEnded;
    private final int[] lastEnd;

    /** By group and time, the ends of runs after which a member began again, as it does after a rollback. */
    private final Map<Integer, NavigableMap<Long, Integer>> interruptions = new HashMap<>();

    private int @Nullable [] callsInOrder;

    LifecycleEdges(Graph graph) {
        this.graph = graph;
        this.events = graph.events;
        this.chares = events.trace.chares();
        main = IntStream.range(0, chares.size())
                .filter(chare -> chares.get(chare).isMain() && hasEvents(chare))
                .findFirst()
                .orElse(NONE);
        spawn = none(chares.size());
        allEnded = none(chares.size());
        lastEnd = none(chares.size());
    }

    private static int[] none(int length) {
        int[] array = new int[length];
        Arrays.fill(array, NONE);
        return array;
    }

    private boolean hasEvents(int chare) {
        return events.firstOf(chare) < events.limitOf(chare);
    }

    void addStartsAndJoins() {
        for (int event = 0; event < events.size(); event++) {
            if (events.is(event, EventType.SEND, Operations.SPAWN) && events.peerOf(event) != Trace.NOBODY) {
                spawn[chares.get(events.peerOf(event)).group()] = event;
            } else if (events.type[event] == EventType.BEGIN && !events.isFirst(event)) {
                interruptions
                        .computeIfAbsent(chares.get(events.chareOf(event)).group(), group -> new TreeMap<>())
                        .put(events.start[event - 1], event - 1);
            }
        }
        IntStream.range(0, chares.size()).filter(this::hasEvents).forEach(this::addStartAndEnd);
        IntStream.range(0, events.size()).filter(this::isForResults).forEach(this::addJoin);
        IntStream.range(0, events.size()).filter(this::mayBeNotice).forEach(this::dependOnEndOfPeer);
    }

    private void addStartAndEnd(int chare) {
        int group = chares.get(chare).group();
        int begin = events.firstOf(chare);
        if (events.type[begin] == EventType.BEGIN && chare != main) {
            int creation =
                    spawn[group] != NONE ? spawn[group] : likeliestCreation(chares.get(chare), events.start[begin]);
            if (creation != NONE) {
                graph.depend(begin, Graph.Reason.LIFECYCLE, creation, creation);
            }
        }
        int end = events.limitOf(chare) - 1;
        allEnded[group] = graph.both(allEnded[group], end);
        lastEnd[group] = events.later(lastEnd[group], end);
    }

    /**
     * A stepped array has no event for its creation, and in version 1 nothing has. A member of a lost node first appears
     * after the rollback. Any other collection is taken to be made by the main chare, and a single chare by whoever ran last.
     */
    private int likeliestCreation(Trace.Chare chare, long nanos) {
        if (chare.kind() == Trace.Kind.SINGLE && events.trace.header().version() == 1) {
            return lastCallBefore(nanos);
        }
        Map.Entry<Long, Integer> rollback = interruptions
                .getOrDefault(chare.group(), Collections.emptyNavigableMap())
                .floorEntry(nanos);
        if (rollback != null) {
            return rollback.getValue();
        }
        if (main == NONE) {
            return NONE;
        }
        int after = Search.firstWhere(events.firstOf(main), events.limitOf(main), event -> events.start[event] > nanos);
        return after == events.firstOf(main) ? NONE : after - 1;
    }

    private int lastCallBefore(long nanos) {
        if (callsInOrder == null) {
            IntStream calls = IntStream.range(0, events.size())
                    .filter(event -> !events.isFirst(event) && events.type[event] != EventType.END);
            callsInOrder = Buckets.sorted(calls, event -> events.start[event]).toArray();
        }
        int[] calls = callsInOrder;
        int after = Search.firstWhere(0, calls.length, at -> events.start[calls[at]] >= nanos);
        return after == 0 ? NONE : calls[after - 1];
    }

    private boolean isForResults(int event) {
        return graph.isOpenWait(event)
                && !Operations.NOT_FOR_RESULTS.contains(events.labelOf(event).operation())
                && !graph.isCutShort(event);
    }

    /** The notice that {@code watch} gives of a chare's end has no send. */
    private boolean mayBeNotice(int event) {
        return graph.isOpenWait(event)
                && events.is(event, EventType.WAIT, Operations.RECEIVE)
                && events.peerOf(event) != events.chareOf(event)
                && !graph.isCutShort(event);
    }

    private void addJoin(int wait) {
        Trace.Label label = events.labelOf(wait);
        if (label.tag() == null && Operations.FOR_AN_END.contains(label.operation()) && !graph.isTriedAgain(wait)) {
            dependOnEndOfPeer(wait);
        }
    }

    /** The peer is one chare, or the first member of a collection. */
    private void dependOnEndOfPeer(int wait) {
        int peer = events.peerOf(wait);
        if (peer == Trace.NOBODY || !hasEvents(peer)) {
            return;
        }
        int group = chares.get(peer).group();
        int ownEnd = events.limitOf(peer) - 1;
        if (events.start[lastEnd[group]] <= events.end[wait]) {
            graph.dependOnEnds(wait, allEnded[group], lastEnd[group]);
        } else if (events.start[ownEnd] <= events.end[wait]) {
            graph.dependOnEnds(wait, ownEnd, ownEnd);
        }
    }

    /**
     * A wait of the main chare for results that names no peer, such as {@code awaitQuiescence}, depends on every chare that
     * has stopped working since the last such wait.
     */
    void addWaitsOfMain() {
        if (main == NONE) {
            return;
        }
        int[] waits = IntStream.range(events.firstOf(main), events.limitOf(main))
                .filter(this::isForResults)
                .toArray();
        int[] allStopped = none(waits.length);
        int[] lastStop = none(waits.length);
        int covered = NONE;
        // Backwards, since a chare's last stop before the wait ends stands for its earlier ones.
        for (int event = events.size() - 1; event >= 0; event--) {
            if (isStop(event)) {
                long stopNanos = events.start[event];
                int next = Search.firstWhere(0, waits.length, at -> events.end[waits[at]] >= stopNanos);
                if (next < waits.length && next != covered && isStillIdle(event, waits[next])) {
                    allStopped[next] = graph.both(allStopped[next], event);
                    lastStop[next] = events.later(lastStop[next], event);
                    covered = next;
                }
            }
            covered = events.isFirst(event) ? NONE : covered;
        }
        for (int at = 0; at < waits.length; at++) {
            if (allStopped[at] != NONE) {
                graph.dependOnEnds(waits[at], allStopped[at], lastStop[at]);
            }
        }
    }

    /** A chare that polls goes on by itself, so nobody waits for it to get there. */
    private boolean isStop(int event) {
        return !events.isHosted(event)
                && (events.type[event] == EventType.END || events.type[event] == EventType.WAIT)
                && !events.is(event, EventType.WAIT, Operations.POLL);
    }

    /** What starts at the instant at which the wait ends may follow from the wait, unless it ends a stretch of work. */
    private boolean isStillIdle(int stop, int wait) {
        boolean lasts = events.type[stop] == EventType.END
                || (events.end[stop] >= events.end[wait]
                        && (events.isFirst(stop) || events.type[stop - 1] != EventType.END));
        return lasts && (events.start[stop] < events.end[wait] || events.computing[stop] > 0);
    }
}
