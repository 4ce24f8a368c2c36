package io.tempo.cli.report.graph;

import io.tempo.cli.report.trace.Search;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Numbers that are grouped by a small key. They are in one array, since there can be a million groups. */
public final class Buckets {
    private final int[] items;
    private final int[] starts;

    private Buckets(int[] items, int[] starts) {
        this.items = items;
        this.starts = starts;
    }

    /** The items of a bucket keep their order. */
    public static Buckets of(int keys, IntStream items, IntUnaryOperator keyOf) {
        int[] unsorted = items.toArray();
        int[] starts = new int[keys + 1];
        for (int item : unsorted) {
            starts[keyOf.applyAsInt(item) + 1]++;
        }
        Arrays.parallelPrefix(starts, Integer::sum);
        int[] next = starts.clone();
        int[] sorted = new int[unsorted.length];
        for (int item : unsorted) {
            sorted[next[keyOf.applyAsInt(item)]++] = item;
        }
        return new Buckets(sorted, starts);
    }

    /** Items with equal values keep their order. */
    public static IntStream sorted(IntStream items, IntToLongFunction valueOf) {
        return items.boxed()
                .sorted(Comparator.comparingLong(valueOf::applyAsLong))
                .mapToInt(Integer::intValue);
    }

    public int keys() {
        return starts.length - 1;
    }

    /** Returns the number of items in all buckets. */
    public int size() {
        return items.length;
    }

    public IntStream stream(int key) {
        return Arrays.stream(items, starts[key], starts[key + 1]);
    }

    /** Returns an item by its position among those of all buckets. */
    public int at(int position) {
        return items[position];
    }

    public int startOf(int key) {
        return starts[key];
    }

    /** In a bucket that is sorted by that value, returns the position after the last item whose value is at most {@code limit}. */
    public int positionAfter(int key, IntToLongFunction valueOf, long limit) {
        return Search.firstWhere(starts[key], starts[key + 1], at -> valueOf.applyAsLong(items[at]) > limit);
    }
}
