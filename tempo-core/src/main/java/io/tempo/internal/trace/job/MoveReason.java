package io.tempo.internal.trace.job;

/** Why members or elements have moved. A trace holds these names in lower case. */
public enum MoveReason {
    BALANCE,
    /** The balancer takes back a move that did not pay. */
    UNDO,
    /** The members have called {@code moveTo}. */
    REQUEST,
    JOIN,
    LEAVE,
    /** A node that was leaving stays after all, and gets its share back. */
    STAY,
    /** The keys of a lost node go to the others. */
    LOSS
}
