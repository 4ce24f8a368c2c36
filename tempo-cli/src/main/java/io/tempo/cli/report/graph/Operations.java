package io.tempo.cli.report.graph;

import java.util.Set;

/** The operations in a trace whose meaning the graph needs to know. They are part of the trace's format. */
public final class Operations {
    public static final String SPAWN = "spawn";

    /** The first event of a fork that was queued. */
    public static final String START = "start";

    static final String RECEIVE = "receive";
    static final String POLL = "poll";
    static final String JOIN = "join";
    public static final String AWAIT = "await";
    static final String REPLY = "reply";
    static final String PAUSE = "pause between steps";
    static final String PREEMPTED = "preempted";
    static final String BACK_PRESSURE = "back-pressure";

    /** The tag of back-pressure that comes from the network, and not from a slow receiver. */
    static final String LINK = "link";

    /** With a peer, these wait for its end. */
    static final Set<String> FOR_AN_END = Set.of(JOIN, AWAIT, "compute");

    /** Where the trace shows no cause of these, they had none among the chares' work. */
    static final Set<String> NOT_FOR_RESULTS = Set.of(RECEIVE, POLL, BACK_PRESSURE);

    /** The main chare's waits until a stepped or a keyed array has been made. */
    static final Set<String> CREATIONS = Set.of("array", "keyed");

    /** These ask all nodes. */
    static final Set<String> ON_ALL_NODES = Set.of("awaitAll", "awaitQuiescence");

    private Operations() {}
}
