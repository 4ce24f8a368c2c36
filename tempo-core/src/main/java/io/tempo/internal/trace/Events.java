package io.tempo.internal.trace;

import java.util.Arrays;

/** One stripe's events, as rows in one array of longs. Objects would take twice the memory, and be slow to send. */
final class Events {
    static final int NO_CHARE = -1;

    private static final int CHARES = 0;
    private static final int ACTIVITY = 1;
    private static final int START = 2;
    private static final int END = 3;
    private static final int BYTES = 4;
    private static final int BLAMED = 5;
    private static final int CHANNEL = 6;
    private static final int COLUMNS = 7;

    private long[] cells = {};
    private int size;

    /**
     * One event. Its chares and its activity are indices into the tables of its {@link Recording}.
     *
     * @param blamedNanos how much of a wait was spent waiting for the peer
     * @param channel one of {@link Channels}
     */
    record Event(
            int chare,
            int peer,
            int activity,
            long startNanos,
            long endNanos,
            long bytes,
            long blamedNanos,
            long channel) {}

    int size() {
        return size;
    }

    void add(Event event) {
        int at = COLUMNS * size;
        if (at == cells.length) {
            cells = Arrays.copyOf(cells, COLUMNS * (size + 1 + size / 2));
        }
        cells[at + CHARES] = (long) event.peer << Integer.SIZE | event.chare;
        cells[at + ACTIVITY] = event.activity;
        cells[at + START] = event.startNanos;
        cells[at + END] = event.endNanos;
        cells[at + BYTES] = event.bytes;
        cells[at + BLAMED] = event.blamedNanos;
        cells[at + CHANNEL] = event.channel;
        size++;
    }

    void setEnd(int row, long endNanos) {
        cells[COLUMNS * row + END] = endNanos;
    }

    Event get(int row) {
        int at = COLUMNS * row;
        return new Event(
                (int) cells[at + CHARES],
                (int) (cells[at + CHARES] >> Integer.SIZE),
                (int) cells[at + ACTIVITY],
                cells[at + START],
                cells[at + END],
                cells[at + BYTES],
                cells[at + BLAMED],
                cells[at + CHANNEL]);
    }
}
