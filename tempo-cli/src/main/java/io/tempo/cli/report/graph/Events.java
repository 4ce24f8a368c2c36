package io.tempo.cli.report.graph;

import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;

/**
 * What all chares did, up to the time until which the trace is complete. An event is an index into the arrays. A chare's
 * events are consecutive, in order and without overlap, and the last is an {@link EventType#END}.
 *
 * <p>The <i>stretch</i> of an event is the time since the end of the one before. It is made of up to four parts, which are
 * taken to come in this order: absent, queued, preempted and computing.
 */
public final class Events {
    public static final int NONE = -1;

    public final Trace trace;
    public final EventType[] type;
    public final int[] lane;

    /** The event's row in the trace's table for its type. The begin and the end of an inbox have none. */
    public final int[] row;

    public final long[] start;

    /** When the chare could have gone on. A wait for a core that follows belongs to the next stretch. */
    public final long[] end;

    /** How long the chare waited for the other chares of its node to give up a core. */
    public final long[] queued;

    /** How long the operating system kept it from a core. */
    public final long[] preempted;

    public final long[] computing;

    /** By chare, its first event. One more entry holds the number of events. */
    final int[] first;

    private final int[] chareOfLane;
    private final int[] nodeOfLane;

    Events(Trace trace, int capacity) {
        this.trace = trace;
        type = new EventType[capacity];
        lane = new int[capacity];
        row = new int[capacity];
        start = new long[capacity];
        end = new long[capacity];
        queued = new long[capacity];
        preempted = new long[capacity];
        computing = new long[capacity];
        first = new int[trace.chares().size() + 1];
        chareOfLane = trace.lanes().stream().mapToInt(Trace.Lane::chare).toArray();
        nodeOfLane = trace.lanes().stream().mapToInt(Trace.Lane::node).toArray();
    }

    public static Events of(Trace trace) {
        return new EventsBuilder(trace).build();
    }

    public int size() {
        return first[chares()];
    }

    public int chares() {
        return first.length - 1;
    }

    public int firstOf(int chare) {
        return first[chare];
    }

    /** Returns the event after the chare's last. */
    public int limitOf(int chare) {
        return first[chare + 1];
    }

    public int chareOf(int event) {
        return chareOfLane[lane[event]];
    }

    public int nodeOf(int event) {
        return nodeOfLane[lane[event]];
    }

    public boolean isFirst(int event) {
        return event == first[chareOf(event)];
    }

    /** Returns the one that starts later. The first may be {@link #NONE}. */
    int later(int event, int other) {
        return event == NONE || start[other] > start[event] ? other : event;
    }

    public boolean isHosted(int event) {
        return trace.chares().get(chareOf(event)).isHosted();
    }

    /** In a real job, the program's own threads do not take turns with the chares. */
    public boolean sharesCores(int event) {
        return !isHosted(event) || trace.header().simulated();
    }

    public long duration(int event) {
        return end[event] - start[event];
    }

    /** Returns how long the chare was on no node, as during a move. All time between an inbox's calls counts so. */
    public long absent(int event) {
        return isFirst(event) ? 0 : start[event] - end[event - 1] - queued[event] - held(event);
    }

    /** Returns how long the stretch kept other chares from one of the node's cores. */
    public long held(int event) {
        return preempted[event] + computing[event];
    }

    /** Returns the time that was the chare's own doing: the computing before the event, and the event if it is a sleep. */
    public long own(int event) {
        return computing[event] + (type[event] == EventType.SLEEP ? duration(event) : 0);
    }

    public Trace.Label labelOf(int event) {
        return trace.labelOf(tableOf(type[event]), row[event]);
    }

    public long cell(int event, int column) {
        return tableOf(type[event]).get(row[event], column);
    }

    /** Returns the other chare of a send or a wait, or {@link Trace#NOBODY}. */
    public int peerOf(int event) {
        return (int) cell(event, Trace.PEER);
    }

    public boolean is(int event, EventType ofType, String operation) {
        return type[event] == ofType && labelOf(event).operation().equals(operation);
    }

    Table tableOf(EventType ofType) {
        return switch (ofType) {
            case BEGIN, END -> trace.runs();
            case SEND -> trace.sends();
            case WAIT -> trace.waits();
            case SLEEP -> trace.sleeps();
        };
    }
}
