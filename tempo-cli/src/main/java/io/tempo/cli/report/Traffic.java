package io.tempo.cli.report;

import io.tempo.cli.report.trace.Header;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;

/**
 * How much each sender sent to each receiver. If there are too many of them to draw, neighbours are merged into bins.
 */
final class Traffic {
    private static final int MAX_BINS = 64;

    private final int partiesPerBin;
    private final int bins;
    private final long[] counts;
    private final long[] bytes;

    private Traffic(int parties) {
        partiesPerBin = Math.max(1, Math.ceilDiv(parties, MAX_BINS));
        bins = Math.ceilDiv(parties, partiesPerBin);
        counts = new long[bins * bins];
        bytes = new long[bins * bins];
    }

    static Traffic betweenChares(Trace trace) {
        Traffic traffic = new Traffic(trace.chares().size());
        Table sends = trace.sends();
        for (int row = 0; row < sends.size(); row++) {
            int receiver = (int) sends.get(row, Trace.PEER);
            if (receiver != Trace.NOBODY && sends.get(row, Trace.START) <= trace.wholeNanos()) {
                traffic.add(trace.chareOf(sends, row), receiver, 1, sends.get(row, Trace.BYTES));
            }
        }
        return traffic;
    }

    static Traffic betweenNodes(Header header) {
        Traffic traffic = new Traffic(header.nodes());
        header.links().forEach(link -> traffic.add(link.from(), link.to(), link.packets(), link.bytes()));
        return traffic;
    }

    private void add(int from, int to, long count, long byteCount) {
        int cell = from / partiesPerBin * bins + to / partiesPerBin;
        counts[cell] += count;
        bytes[cell] += byteCount;
    }

    int partiesPerBin() {
        return partiesPerBin;
    }

    /** The counts of messages or packets as a matrix in row order, with one row for each bin of senders. */
    long[] counts() {
        return counts;
    }

    long[] bytes() {
        return bytes;
    }
}
