package io.tempo.pekko.internal.wire;

/** What a heartbeat says. It is an int that is not negative, so that sending one needs no heap. */
public final class Heartbeat {
    /** Answers a {@link #PING}. */
    public static final int PONG = 0;

    /** Says that the sender watches the receiver, which must answer. */
    public static final int PING = 1;

    /** Takes the place of both while the sender's heap is full. */
    public static final int HEAP_FULL = 2;

    private static final int FIRST_REPORT = 3;

    private Heartbeat() {}

    /** Returns a report, which tells node 0 that a third node is silent, and a worker that it is lost. */
    public static int reportOf(int suspect, boolean isItsHeapFull) {
        return FIRST_REPORT + 2 * suspect + (isItsHeapFull ? 1 : 0);
    }

    public static boolean isReport(int heartbeat) {
        return heartbeat >= FIRST_REPORT;
    }

    static int suspectIn(int report) {
        return (report - FIRST_REPORT) / 2;
    }

    static boolean isHeapFullIn(int report) {
        return (report - FIRST_REPORT) % 2 == 1;
    }
}
