package io.tempo.cli.report.graph;

/** What one of the {@link Events} is. A run of a chare on a node is two events. */
public enum EventType {
    BEGIN,
    END,
    SEND,
    WAIT,
    SLEEP
}
