package io.tempo.cli.report.graph;

import static io.tempo.cli.report.graph.Events.NONE;

import io.tempo.cli.report.trace.Trace;
import java.util.Arrays;
import java.util.BitSet;

/**
 * What each wait of a job depended on. The vertices are the starts of the events, and <i>gates</i>. A gate is reached when
 * both of its inputs are, so a chain of gates stands for "all of these".
 */
public final class Graph {
    /** What a wait was for. */
    public enum Reason {
        /** Nothing in the trace ended it, so it takes the same time in every replay. */
        UNKNOWN,

        /** It lasted until the chare was stopped or its receiver caught up, so it holds nothing up. */
        IDLE,
        /** It timed out, and the chare tried again until it succeeded. The last attempt stands for all. */
        REPEATED,

        MESSAGE,
        COLLECTIVE,

        /** The start or the end of other chares. */
        LIFECYCLE,

        ROOM_ON_LINK
    }

    public final Events events;
    public final Reason[] reason;

    /** By wait, the latest of the events whose start it needed, or {@link Events#NONE}. */
    public final int[] cause;

    /** By wait, the time from the start of its cause until its end, or an estimate if the message had been there already. */
    public final long[] transit;

    /** By wait, whether it would have ended sooner if its cause had come sooner. */
    public final boolean[] wasHeldUp;

    /** By wait, whether its transit, or else its duration, was spent in the network. */
    public final boolean[] usesNetwork;

    /** By wait, the vertex that it needed. */
    final int[] awaited;

    private final BitSet background = new BitSet();

    /** The two inputs of each gate. Gates are numbered after the events. */
    private int[] inputs = new int[0];

    private int gates;

    private Graph(Events events) {
        this.events = events;
        int size = events.size();
        reason = new Reason[size];
        cause = new int[size];
        transit = new long[size];
        wasHeldUp = new boolean[size];
        usesNetwork = new boolean[size];
        awaited = new int[size];
        Arrays.fill(reason, Reason.UNKNOWN);
        Arrays.fill(cause, NONE);
        Arrays.fill(awaited, NONE);
    }

    public static Graph of(Trace trace) {
        Graph graph = new Graph(Events.of(trace));
        new MessageEdges(graph).add();
        new CollectiveEdges(graph).add();
        new GatherEdges(graph).add();
        LifecycleEdges lifecycle = new LifecycleEdges(graph);
        lifecycle.addStartsAndJoins();
        graph.classifyOtherWaits();
        graph.classifyRepeatedWaits();
        lifecycle.addWaitsOfMain();
        graph.background.or(BackgroundChares.in(graph));
        return graph;
    }

    private void classifyOtherWaits() {
        for (int event = 0; event < events.size(); event++) {
            if (!isOpenWait(event)) {
                continue;
            }
            if (events.is(event, EventType.WAIT, Operations.BACK_PRESSURE)) {
                usesNetwork[event] =
                        Operations.LINK.equals(events.labelOf(event).tag());
                reason[event] = usesNetwork[event] ? Reason.ROOM_ON_LINK : Reason.IDLE;
            } else if (isCutShort(event)
                    || (event + 2 == events.limitOf(events.chareOf(event)) && !events.isHosted(event))) {
                reason[event] = Reason.IDLE;
            }
        }
    }

    private void classifyRepeatedWaits() {
        for (int wait = events.size() - 2; wait >= 0; wait--) {
            boolean succeedsLater = cause[wait + 1] != NONE || reason[wait + 1] == Reason.REPEATED;
            if (succeedsLater && isOpenWait(wait) && isTriedAgain(wait)) {
                reason[wait] = Reason.REPEATED;
            }
        }
    }

    /** Tells whether a poll is followed by a poll, or a join by a join of the same peer. */
    boolean isTriedAgain(int wait) {
        String operation = events.labelOf(wait).operation();
        return events.is(wait + 1, EventType.WAIT, operation)
                && (operation.equals(Operations.POLL)
                        || (operation.equals(Operations.JOIN) && events.peerOf(wait) == events.peerOf(wait + 1)));
    }

    /** Tells whether a chare is one of the {@link BackgroundChares}. */
    public boolean isBackground(int chare) {
        return background.get(chare);
    }

    /** Tells whether this is a wait whose reason has not been found yet. */
    boolean isOpenWait(int event) {
        return events.type[event] == EventType.WAIT && reason[event] == Reason.UNKNOWN;
    }

    /** Tells whether a wait lasted beyond the first dropped event. */
    boolean isCutShort(int wait) {
        return Trace.endOf(events.trace.waits(), events.row[wait]) > events.trace.wholeNanos();
    }

    /** Tells whether an event lasts until chares have been made on their nodes. */
    public boolean isStartup(int event) {
        if (events.type[event] != EventType.WAIT) {
            return events.type[event] == EventType.BEGIN;
        }
        String operation = events.labelOf(event).operation();
        return events.isHosted(event)
                ? Operations.CREATIONS.contains(operation)
                : operation.equals(Operations.PAUSE) && event == events.firstOf(events.chareOf(event)) + 1;
    }

    /** Has a wait depend on a vertex, of whose events {@code latest} came last. */
    void depend(int wait, Reason why, int vertex, int latest) {
        reason[wait] = why;
        awaited[wait] = vertex;
        cause[wait] = latest;
        transit[wait] = Math.max(0, events.end[wait] - events.start[latest]);
        wasHeldUp[wait] = true;
    }

    /** As {@link #depend}, for a wait until other chares have ended their work. */
    void dependOnEnds(int wait, int vertex, int latest) {
        depend(wait, Reason.LIFECYCLE, vertex, latest);
        usesNetwork[wait] = events.nodeOf(latest) != events.nodeOf(wait)
                || (events.trace.header().nodes() > 1
                        && Operations.ON_ALL_NODES.contains(events.labelOf(wait).operation()));
        if (events.start[latest] < events.start[wait]) {
            wasHeldUp[wait] = false;
            transit[wait] = 0;
        }
    }

    /** Returns a vertex that is reached when both of these are. The first may be {@link Events#NONE}. */
    int both(int vertex, int other) {
        if (vertex == NONE) {
            return other;
        }
        if (2 * gates == inputs.length) {
            inputs = Arrays.copyOf(inputs, 4 * gates + 2);
        }
        inputs[2 * gates] = vertex;
        inputs[2 * gates + 1] = other;
        return events.size() + gates++;
    }

    int gates() {
        return gates;
    }

    /** Returns one of the inputs of all gates, of which each has two. */
    int input(int index) {
        return inputs[index];
    }
}
