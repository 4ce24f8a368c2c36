package io.tempo.cli.report;

import io.tempo.cli.report.trace.Arrows;
import io.tempo.cli.report.trace.Header;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.Arrays;

/**
 * How much each sender sent to each receiver. The tables have one row for each pair that had traffic, and are sorted by
 * sender and then by receiver.
 */
final class Traffic {
    static final int FROM = 0;
    static final int TO = 1;

    /** Messages between chares, or packets between nodes. */
    static final int COUNT = 2;

    static final int BYTES = 3;

    private Traffic() {}

    static Table betweenChares(Trace trace) {
        Table sends = trace.sends();
        long[] receivers = receivers(trace);
        Table messages = new Table(BYTES + 1);
        for (int row = 0; row < sends.size(); row++) {
            if (receivers[row] != Trace.NOBODY
                    && sends.get(row, Trace.START) <= trace.wholeNanos()
                    && !trace.labelOf(sends, row).operation().equals("spawn")) {
                messages.add(trace.chareOf(sends, row), receivers[row], 1, sends.get(row, Trace.BYTES));
            }
        }
        return sumByPair(messages);
    }

    /** The send of a reply or a fork names no receiver, so its arrow has to tell. */
    private static long[] receivers(Trace trace) {
        long[] receivers = new long[trace.sends().size()];
        Arrays.setAll(receivers, row -> trace.sends().get(row, Trace.PEER));
        Table arrows = trace.arrows();
        for (int arrow = 0; arrow < arrows.size(); arrow++) {
            int send = (int) arrows.get(arrow, Arrows.SEND_ROW);
            if (send != Trace.NOBODY && receivers[send] == Trace.NOBODY) {
                receivers[send] = trace.lanes()
                        .get((int) arrows.get(arrow, Arrows.TO_LANE))
                        .chare();
            }
        }
        return receivers;
    }

    static Table betweenNodes(Header header) {
        Table links = new Table(BYTES + 1);
        header.links().forEach(link -> links.add(link.from(), link.to(), link.packets(), link.bytes()));
        return sumByPair(links);
    }

    private static Table sumByPair(Table rows) {
        rows.sortBy(FROM, TO);
        Table pairs = new Table(BYTES + 1);
        for (int row = 0; row < rows.size(); ) {
            long from = rows.get(row, FROM);
            long to = rows.get(row, TO);
            long count = 0;
            long bytes = 0;
            for (; row < rows.size() && rows.get(row, FROM) == from && rows.get(row, TO) == to; row++) {
                count += rows.get(row, COUNT);
                bytes += rows.get(row, BYTES);
            }
            pairs.add(from, to, count, bytes);
        }
        return pairs;
    }
}
