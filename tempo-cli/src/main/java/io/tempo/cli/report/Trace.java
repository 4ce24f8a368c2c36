package io.tempo.cli.report;

import java.util.List;

/**
 * A trace in memory. Times are nanoseconds from its first event, and chares are numbered from 0 in display order.
 *
 * <p>A <i>slice</i> is a span of time on one lane. The tables of slices have the columns {@link #LANE} to {@link
 * #BYTES}, and are sorted by lane and then by start. An arrow's columns are the sender's lane, the time of sending, the
 * receiver's lane and the time until receipt.
 *
 * @param blames for each wait for another chare, the part of the wait that passed before that chare had done its part
 * @param wholeNanos the time up to which the trace is complete, and the figures are counted. It is the end of the
 *     trace, or the time from which events were dropped.
 */
record Trace(
        Header header,
        List<Chare> chares,
        List<Lane> lanes,
        List<String> labels,
        Table runs,
        Table waits,
        Table blames,
        Table sleeps,
        Table sends,
        Table arrows,
        long endNanos,
        long wholeNanos) {
    static final int LANE = 0;
    static final int START = 1;
    static final int DURATION = 2;
    static final int LABEL = 3;
    static final int PEER = 4;
    static final int BYTES = 5;
    static final int SLICE_COLUMNS = 6;
    static final int NOBODY = -1;

    record Chare(String name, boolean isMain) {}

    /** A row of the timeline. A chare that moved has one on each of its nodes. */
    record Lane(int node, int chare) {}

    int chareOf(Table slices, int row) {
        return lanes.get((int) slices.get(row, LANE)).chare();
    }

    /** Returns a slice's end, capped at {@code wholeNanos}. The result may lie before the slice's start. */
    long countedEnd(Table slices, int row) {
        return Math.min(wholeNanos, slices.get(row, START) + slices.get(row, DURATION));
    }

    long countedNanos(Table slices, int row) {
        return Math.max(0, countedEnd(slices, row) - slices.get(row, START));
    }
}
