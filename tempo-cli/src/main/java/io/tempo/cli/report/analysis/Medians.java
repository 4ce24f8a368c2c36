package io.tempo.cli.report.analysis;

import java.util.stream.DoubleStream;

/** Medians that say what is usual. Of two middle values they take the lower, since the higher may be the slow one. */
final class Medians {
    private Medians() {}

    /** Returns zero if there are no values. */
    static double of(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? 0 : sorted[(sorted.length - 1) / 2];
    }

    /** Returns the median of two or more sorted values, without one of their upper half. */
    static double ofOthers(double[] sorted) {
        return sorted[(sorted.length - 2) / 2];
    }
}
