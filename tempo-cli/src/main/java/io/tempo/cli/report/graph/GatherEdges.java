package io.tempo.cli.report.graph;

import static io.tempo.cli.report.graph.Events.NONE;

import io.tempo.cli.report.trace.Trace;
import java.util.LinkedHashMap;
import java.util.Map;

/** Has the wait for a call to all actors of a collection depend on each actor's reply. It needs the edges of the messages. */
final class GatherEdges {
    /** @param vertex is reached when all of these replies have been sent */
    private record Replies(int vertex, int latest) {}

    private final Graph graph;
    private final Events events;

    GatherEdges(Graph graph) {
        this.graph = graph;
        this.events = graph.events;
    }

    void add() {
        int[] gatherOf = gathersBySend();
        Map<Integer, Replies> byGather = new LinkedHashMap<>();
        for (int receive = 0; receive < events.size(); receive++) {
            int gather = graph.cause[receive] == NONE ? NONE : gatherOf[graph.cause[receive]];
            int reply = gather == NONE ? NONE : replyAfter(receive, events.end[gather]);
            if (reply != NONE) {
                byGather.merge(gather, new Replies(reply, reply), this::together);
            }
        }
        byGather.forEach((gather, replies) -> graph.dependOnEnds(gather, replies.vertex, replies.latest));
    }

    /** Returns, by send, the wait of its gather. A gather is a row of sends, and then a wait that names no peer. */
    private int[] gathersBySend() {
        int[] gatherOf = new int[events.size()];
        int next = NONE;
        for (int event = events.size() - 1; event >= 0; event--) {
            boolean isSend = events.type[event] == EventType.SEND;
            if (!isSend) {
                next = isGather(event) ? event : NONE;
            }
            gatherOf[event] = isSend ? next : NONE;
        }
        return gatherOf;
    }

    private boolean isGather(int event) {
        return graph.isOpenWait(event)
                && events.is(event, EventType.WAIT, Operations.AWAIT)
                && events.peerOf(event) == Trace.NOBODY
                && !graph.isCutShort(event);
    }

    /** Returns {@link Events#NONE} if the actor went on to another call first, as it does when it defers its reply. */
    private int replyAfter(int receive, long latestNanos) {
        for (int event = receive + 1; events.type[event] != EventType.END; event++) {
            if (events.start[event] > latestNanos || events.is(event, EventType.WAIT, Operations.RECEIVE)) {
                break;
            }
            if (events.is(event, EventType.SEND, Operations.REPLY)) {
                return event;
            }
        }
        return NONE;
    }

    private Replies together(Replies some, Replies others) {
        return new Replies(graph.both(some.vertex, others.vertex), events.later(some.latest, others.latest));
    }
}
