package io.tempo.cli.report.trace;

import java.util.function.IntPredicate;

/** Binary search by index, which the JDK has only for the values of one array. */
public final class Search {
    private Search() {}

    /** Returns the first index from which on the test holds, or {@code to} if it holds for none. */
    public static int firstWhere(int from, int to, IntPredicate holds) {
        int low = from;
        int high = to;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (holds.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
