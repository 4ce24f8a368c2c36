package io.tempo.cli.report.trace;

import static io.tempo.cli.report.trace.Trace.LANE;
import static io.tempo.cli.report.trace.Trace.NOBODY;
import static io.tempo.cli.report.trace.Trace.PEER;
import static io.tempo.cli.report.trace.Trace.START;

import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Joins the two ends of each message, and finds the slices that they belong to. */
public final class Arrows {
    public static final int FROM_LANE = 0;
    public static final int SENT = 1;
    public static final int TO_LANE = 2;

    /** The time from the send until the end of the receive. */
    public static final int DURATION = 3;

    /** A row of the trace's sends, or {@link Trace#NOBODY}. */
    public static final int SEND_ROW = 4;

    /** A row of the trace's waits, or {@link Trace#NOBODY}. */
    public static final int WAIT_ROW = 5;

    /** The columns of a table of ends, after the lane and the time. */
    static final int END_ID = 2;

    static final int END_IS_RECEIVE = 3;

    /** Limits each search among slices that differ only in their tag. */
    private static final int MOST_CANDIDATES = 64;

    private Arrows() {}

    /** A message has no arrow if it was never received, or if its send or receive event was dropped from the trace. */
    static Table of(Table ends, Table sends, Table waits, List<Trace.Lane> lanes, List<Trace.Label> labels) {
        ends.sortBy(END_ID, END_IS_RECEIVE);
        Index bySend = new Index(sends);
        Index byReceive = new Index(waits);
        Table arrows = new Table(WAIT_ROW + 1);
        for (int to = 1; to < ends.size(); to++) {
            int from = to - 1;
            if (ends.get(from, END_ID) != ends.get(to, END_ID)
                    || ends.get(from, END_IS_RECEIVE) == ends.get(to, END_IS_RECEIVE)) {
                continue;
            }
            int fromLane = (int) ends.get(from, LANE);
            int toLane = (int) ends.get(to, LANE);
            long sent = ends.get(from, START);
            long received = ends.get(to, START);
            int sender = lanes.get(fromLane).chare();
            int wait = byReceive.claim(toLane, received, sender, row -> true);
            if (wait == NOBODY && received == sent) {
                wait = byReceive.claimEarlier(toLane, received, sender);
            }
            String tag = wait == NOBODY ? null : tagOf(waits, wait, labels);
            int send = bySend.claim(
                    fromLane, sent, lanes.get(toLane).chare(), row -> Objects.equals(tag, tagOf(sends, row, labels)));
            arrows.add(fromLane, sent, toLane, received - sent, send, wait);
        }
        // Neighbouring rows then differ little, and pack into fewer bytes.
        arrows.sortBy(FROM_LANE, SENT);
        return arrows;
    }

    private static @Nullable String tagOf(Table slices, int row, List<Trace.Label> labels) {
        return labels.get((int) slices.get(row, Trace.LABEL)).tag();
    }

    /** Finds slices by their lane, their end and their peer, and gives each one out once. */
    private static final class Index {
        private final Table slices;
        private final int[] rows;
        private final BitSet claimed = new BitSet();

        Index(Table slices) {
            this.slices = slices;
            rows = IntStream.range(0, slices.size())
                    .boxed()
                    .sorted((one, other) ->
                            compare(one, slices.get(other, LANE), Trace.endOf(slices, other), slices.get(other, PEER)))
                    .mapToInt(Integer::intValue)
                    .toArray();
        }

        private int compare(int row, long lane, long endNanos, long peer) {
            int order = Long.compare(slices.get(row, LANE), lane);
            order = order != 0 ? order : Long.compare(Trace.endOf(slices, row), endNanos);
            return order != 0 ? order : Long.compare(slices.get(row, PEER), peer);
        }

        private int firstNotBefore(int lane, long endNanos, int peer) {
            return Search.firstWhere(0, rows.length, at -> compare(rows[at], lane, endNanos, peer) >= 0);
        }

        /** Takes a slice with that peer, or else one that names no peer, as a reply's send does not. */
        int claim(int lane, long endNanos, int peer, IntPredicate isPreferred) {
            int first = claimed.nextClearBit(firstNotBefore(lane, endNanos, peer));
            int found = NOBODY;
            for (int at = first, tried = 0;
                    tried < MOST_CANDIDATES && at < rows.length && compare(rows[at], lane, endNanos, peer) == 0;
                    at = claimed.nextClearBit(at + 1), tried++) {
                if (isPreferred.test(rows[at])) {
                    return take(at);
                }
                found = first;
            }
            return found != NOBODY ? take(found) : peer != NOBODY ? claim(lane, endNanos, NOBODY, isPreferred) : NOBODY;
        }

        /** If two clocks differ, a receive can end before its send. Its arrow then ends at the time of the send. */
        int claimEarlier(int lane, long endNanos, int peer) {
            int at = firstNotBefore(lane, endNanos, peer);
            for (int tried = 0; tried < MOST_CANDIDATES; tried++) {
                at = claimed.previousClearBit(at - 1);
                if (at < 0 || slices.get(rows[at], LANE) != lane) {
                    break;
                }
                if (slices.get(rows[at], PEER) == peer) {
                    return take(at);
                }
            }
            return NOBODY;
        }

        private int take(int at) {
            claimed.set(at);
            return rows[at];
        }
    }
}
