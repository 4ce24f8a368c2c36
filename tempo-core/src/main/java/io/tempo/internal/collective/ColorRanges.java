package io.tempo.internal.collective;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The lowest and the highest colour that each rank's members have given to a split. Two ranks can have members of one
 * team only if their ranges overlap.
 */
final class ColorRanges {
    private final int[] lowest;
    private final int[] highest;

    ColorRanges(int[] lowest, int[] highest) {
        this.lowest = lowest;
        this.highest = highest;
    }

    boolean includes(int rank, int color) {
        return lowest[rank] <= color && color <= highest[rank];
    }

    /** Returns the other ranks whose ranges overlap this one's. */
    int[] overlapping(int rank) {
        return IntStream.range(0, lowest.length)
                .filter(other -> other != rank && lowest[other] <= highest[rank] && lowest[rank] <= highest[other])
                .toArray();
    }

    /** Returns the greatest length of {@link #overlapping}, without comparing each two ranks. */
    int mostOverlapping() {
        double[] starts = Arrays.stream(lowest).sorted().asDoubleStream().toArray();
        double[] ends = Arrays.stream(highest).sorted().asDoubleStream().toArray();
        int most = 0;
        for (int rank = 0; rank < lowest.length; rank++) {
            most = Math.max(most, countBelow(starts, highest[rank] + 0.5) - countBelow(ends, lowest[rank] - 0.5) - 1);
        }
        return most;
    }

    /** The limit lies between two colours, so the search never finds it. */
    private static int countBelow(double[] sorted, double limit) {
        return -Arrays.binarySearch(sorted, limit) - 1;
    }
}
