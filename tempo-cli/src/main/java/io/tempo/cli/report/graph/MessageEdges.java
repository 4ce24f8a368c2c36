package io.tempo.cli.report.graph;

import static io.tempo.cli.report.graph.Events.NONE;

import io.tempo.cli.report.trace.Arrows;
import io.tempo.cli.report.trace.Search;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** Has each receive depend on its send. */
final class MessageEdges {
    /** A receive that takes longer has not found its message in the mailbox. */
    private static final long LONGEST_LOOK_NANOS = 5_000;

    private static final int MOST_EVENTS_SEARCHED = 256;

    private final Graph graph;
    private final Events events;

    MessageEdges(Graph graph) {
        this.graph = graph;
        this.events = graph.events;
    }

    void add() {
        int[] sendOfRow = eventsByRow(EventType.SEND);
        int[] waitOfRow = eventsByRow(EventType.WAIT);
        boolean[] hasArrow = new boolean[events.size()];
        Table arrows = events.trace.arrows();
        for (int arrow = 0; arrow < arrows.size(); arrow++) {
            int wait = lookUp(waitOfRow, arrows.get(arrow, Arrows.WAIT_ROW));
            if (wait != NONE) {
                hasArrow[wait] = true;
                connect(lookUp(sendOfRow, arrows.get(arrow, Arrows.SEND_ROW)), wait);
            }
        }
        for (int wait = 0; wait < events.size(); wait++) {
            if (events.type[wait] == EventType.WAIT && !hasArrow[wait]) {
                connect(likeliestSendFor(wait), wait);
            }
        }
        estimateUnseenTransits();
    }

    private int[] eventsByRow(EventType type) {
        int[] byRow = new int[events.tableOf(type).size()];
        Arrays.fill(byRow, NONE);
        for (int event = 0; event < events.size(); event++) {
            if (events.type[event] == type) {
                byRow[events.row[event]] = event;
            }
        }
        return byRow;
    }

    private static int lookUp(int[] byRow, long row) {
        return row == Trace.NOBODY ? NONE : byRow[(int) row];
    }

    /**
     * A receive has no arrow if it is of a call to all elements, or if the job lost a node. The peer's last send under that
     * tag then stands in.
     */
    private int likeliestSendFor(int wait) {
        int peer = events.peerOf(wait);
        String tag = events.labelOf(wait).tag();
        if (peer == Trace.NOBODY || tag == null || peer == events.chareOf(wait)) {
            return NONE;
        }
        int first = events.firstOf(peer);
        int after = Search.firstWhere(first, events.limitOf(peer), event -> events.start[event] > events.end[wait]);
        for (int send = after - 1; send >= Math.max(first, after - MOST_EVENTS_SEARCHED); send--) {
            if (events.type[send] == EventType.SEND
                    && tag.equals(events.labelOf(send).tag())
                    && mayReach(send, wait)) {
                return send;
            }
        }
        return NONE;
    }

    private boolean mayReach(int send, int wait) {
        int receiver = events.chareOf(wait);
        return events.peerOf(send) == receiver
                || (isToAllElements(send) && groupOf(events.peerOf(send)) == groupOf(receiver));
    }

    /** The peer of such a send is the keyed array, which has no events. */
    private boolean isToAllElements(int send) {
        int target = events.peerOf(send);
        return target != Trace.NOBODY && events.firstOf(target) == events.limitOf(target);
    }

    private int groupOf(int chare) {
        return events.trace.chares().get(chare).group();
    }

    private void connect(int send, int wait) {
        // A timer sends in the name of the chare that set it, so a chare can seem to wait for its own later send.
        if (send == NONE || graph.isCutShort(wait) || (send > wait && events.chareOf(send) == events.chareOf(wait))) {
            return;
        }
        if (events.is(wait, EventType.WAIT, Operations.START)) {
            graph.depend(wait, Graph.Reason.LIFECYCLE, send, send);
        } else if (isToAllElements(send)) {
            // No element begins such a call before all nodes have it.
            graph.depend(wait, Graph.Reason.COLLECTIVE, send, send);
            graph.usesNetwork[wait] = events.trace.header().nodes() > 1;
        } else {
            graph.depend(wait, Graph.Reason.MESSAGE, send, send);
            graph.usesNetwork[wait] = events.nodeOf(send) != events.nodeOf(wait);
        }
        graph.wasHeldUp[wait] = events.start[send] >= events.start[wait]
                || events.isFirst(wait)
                || (graph.usesNetwork[wait] && events.duration(wait) > LONGEST_LOOK_NANOS);
    }

    /** A message that nobody waited for may have arrived long before. It gets the quickest transit between its nodes. */
    private void estimateUnseenTransits() {
        Map<Long, Long> quickest = new HashMap<>();
        IntStream.range(0, events.size())
                .filter(wait ->
                        graph.reason[wait] == Graph.Reason.MESSAGE && graph.wasHeldUp[wait] && graph.usesNetwork[wait])
                .forEach(wait -> quickest.merge(nodesOf(wait), graph.transit[wait], Math::min));
        IntStream.range(0, events.size())
                .filter(wait -> graph.cause[wait] != NONE && !graph.wasHeldUp[wait])
                .forEach(wait ->
                        graph.transit[wait] = Math.min(graph.transit[wait], quickest.getOrDefault(nodesOf(wait), 0L)));
    }

    private long nodesOf(int wait) {
        return (long) events.nodeOf(graph.cause[wait]) * events.trace.header().nodes() + events.nodeOf(wait);
    }
}
