package io.tempo.cli.report.graph;

import static io.tempo.cli.report.graph.Events.NONE;

import io.tempo.cli.report.trace.Search;
import io.tempo.cli.report.trace.Trace;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Has each member's wait in a collective call depend on all members that had reached the call when that wait ended. That is
 * exact for a barrier or an allreduce. In a call with a root it may include members that the wait did not need.
 */
final class CollectiveEdges {
    private final Graph graph;
    private final Events events;

    /** By chare, the last call that it has reached by beginning it without a wait. */
    private final int[] begunCall;

    /** By chare, the last call in which it has been seen. */
    private final int[] seenCall;

    CollectiveEdges(Graph graph) {
        this.graph = graph;
        this.events = graph.events;
        begunCall = new int[events.chares()];
        Arrays.fill(begunCall, NONE);
        seenCall = begunCall.clone();
    }

    void add() {
        int[] callOf = new int[events.size()];
        int calls = numberCalls(callOf);
        Buckets byCall = Buckets.of(
                calls,
                IntStream.range(0, events.size()).filter(event -> callOf[event] != NONE),
                event -> callOf[event]);
        for (int call = 0; call < calls; call++) {
            connect(
                    call,
                    Buckets.sorted(byCall.stream(call), event -> events.start[event])
                            .toArray());
        }
    }

    /** Version 1 has no numbers of calls. There the n-th calls of a collection's members count as one. */
    private int numberCalls(int[] callOf) {
        Map<Long, Integer> numbers = new HashMap<>();
        Arrays.fill(callOf, NONE);
        for (int chare = 0; chare < events.chares(); chare++) {
            long unnumbered = -1 - ((long) events.trace.chares().get(chare).group() << Integer.SIZE);
            for (int event = events.firstOf(chare); event < events.limitOf(chare); event++) {
                long call = graph.isOpenWait(event) ? events.cell(event, Trace.CALL) : Trace.NOBODY;
                if (call != Trace.NOBODY || isUnnumberedCall(event)) {
                    callOf[event] = numbers.computeIfAbsent(
                            call != Trace.NOBODY ? call : unnumbered--, unseen -> numbers.size());
                }
            }
        }
        return numbers.size();
    }

    private boolean isUnnumberedCall(int event) {
        return events.trace.header().version() == 1
                && graph.isOpenWait(event)
                && events.peerOf(event) != Trace.NOBODY
                && events.labelOf(event).tag() == null;
    }

    /**
     * A wait names the member that came last. An event that names none is the start of a non-blocking call, or a call that
     * failed.
     */
    private void connect(int call, int[] members) {
        int[] arrivals =
                Arrays.stream(members).filter(event -> isArrival(call, event)).toArray();
        int[] allUpTo = new int[arrivals.length];
        boolean hasOtherNodes = false;
        for (int at = 0; at < arrivals.length; at++) {
            allUpTo[at] = graph.both(at == 0 ? NONE : allUpTo[at - 1], arrivals[at]);
            seenCall[events.chareOf(arrivals[at])] = call;
            hasOtherNodes |= events.nodeOf(arrivals[at]) != events.nodeOf(arrivals[0]);
        }
        for (int wait : members) {
            int peer = events.peerOf(wait);
            // The time until a member whose events are lost arrived would otherwise pass for time in the network.
            if (peer != Trace.NOBODY && seenCall[peer] == call && !graph.isCutShort(wait)) {
                int last =
                        Search.firstWhere(0, arrivals.length, at -> events.start[arrivals[at]] > events.end[wait]) - 1;
                graph.depend(wait, Graph.Reason.COLLECTIVE, allUpTo[last], arrivals[last]);
                graph.usesNetwork[wait] = hasOtherNodes;
                if (events.start[arrivals[last]] < events.start[wait]) {
                    graph.wasHeldUp[wait] = false;
                    graph.transit[wait] = events.duration(wait);
                }
            }
        }
    }

    private boolean isArrival(int call, int event) {
        int chare = events.chareOf(event);
        if (events.peerOf(event) == Trace.NOBODY) {
            begunCall[chare] = call;
            return true;
        }
        return begunCall[chare] != call;
    }
}
