package io.tempo.cli.report.trace;

import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A trace in memory. Times are nanoseconds from its first event, and chares are numbered from 0 in display order.
 *
 * <p>A <i>slice</i> is a span of time on one lane. The tables of slices have the columns {@link #LANE} to {@link #ORDER},
 * and are sorted by lane and then by start. The table of waits also has {@link #CALL}.
 *
 * @param coreWaits the times in which a chare had no core. One may lie inside a wait, between two calls, or before a run
 * @param arrows the messages whose send and receive are both in the trace. Its columns are those of {@link Arrows}
 * @param jobEvents in the order of their starts
 * @param wholeNanos the time up to which the trace is complete, and the figures are counted. It is the end of the
 *     trace, or the time from which events were dropped.
 */
public record Trace(
        Header header,
        List<Chare> chares,
        List<Lane> lanes,
        List<Label> labels,
        Table runs,
        Table waits,
        Table sleeps,
        Table sends,
        Table coreWaits,
        Table arrows,
        List<JobEvent> jobEvents,
        long endNanos,
        long wholeNanos) {
    public static final int LANE = 0;
    public static final int START = 1;
    public static final int DURATION = 2;
    public static final int LABEL = 3;
    public static final int PEER = 4;
    public static final int BYTES = 5;

    /** The slice's place in the file, which tells the order of a chare's calls at one instant. */
    public static final int ORDER = 6;

    /** Equal for the members' waits in one collective call, and {@link #NOBODY} for other waits and in version 1. */
    public static final int CALL = 7;

    public static final int NOBODY = -1;

    /** The members of a collection have the same {@code group}, and so have the elements of a keyed array. */
    public record Chare(String name, Kind kind, int group) {
        public boolean isMain() {
            return kind == Kind.MAIN;
        }

        /** Tells whether a thread of the program drives it. */
        public boolean isHosted() {
            return kind == Kind.MAIN || kind == Kind.INBOX;
        }

        /** Returns the part of a member's or an element's name that comes before its index or key. */
        public static String collectionIn(String name) {
            int bracket = name.indexOf('[');
            return bracket < 0 ? name : name.substring(0, bracket);
        }
    }

    public enum Kind {
        MAIN,
        INBOX,
        SINGLE,
        MEMBER,
        ELEMENT
    }

    /** A row of the timeline. A chare that moved has one on each of its nodes. */
    public record Lane(int node, int chare) {}

    /** What a slice is called. Its {@code name} is made of the other two. */
    public record Label(
            String name, String operation, @Nullable String tag) {}

    public int chareOf(Table slices, int row) {
        return lanes.get((int) slices.get(row, LANE)).chare();
    }

    public Label labelOf(Table slices, int row) {
        return labels.get((int) slices.get(row, LABEL));
    }

    public static long endOf(Table slices, int row) {
        return slices.get(row, START) + slices.get(row, DURATION);
    }

    /** Returns the first row of a lane that starts at that time or later, or else the row after the lane's last. */
    public static int firstStartingFrom(Table slices, long lane, long nanos) {
        return firstOfLane(slices, lane, row -> slices.get(row, START) >= nanos);
    }

    /** As {@link #firstStartingFrom}, for the first row that ends after that time. The lane's slices must not overlap. */
    public static int firstEndingAfter(Table slices, long lane, long nanos) {
        return firstOfLane(slices, lane, row -> endOf(slices, row) > nanos);
    }

    private static int firstOfLane(Table slices, long lane, IntPredicate holds) {
        return Search.firstWhere(
                0,
                slices.size(),
                row -> slices.get(row, LANE) == lane ? holds.test(row) : slices.get(row, LANE) > lane);
    }

    /** Returns a slice's end, capped at {@code wholeNanos}. The result may lie before the slice's start. */
    public long countedEnd(Table slices, int row) {
        return Math.min(wholeNanos, endOf(slices, row));
    }

    public long countedNanos(Table slices, int row) {
        return Math.max(0, countedEnd(slices, row) - slices.get(row, START));
    }
}
