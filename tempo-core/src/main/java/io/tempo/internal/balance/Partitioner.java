package io.tempo.internal.balance;

import io.tempo.internal.address.Placement;
import java.util.Arrays;

/** Divides the members into one range for each node, so that the slowest node takes as little time as possible. */
final class Partitioner {
    /** The sum of the loads before each index. */
    private final long[] before;

    private final int[] cores;
    private final int size;

    private Partitioner(long[] loads, int[] cores) {
        this.cores = cores;
        size = loads.length;
        before = new long[size + 1];
        for (int index = 0; index < size; index++) {
            before[index + 1] = before[index] + loads[index];
        }
    }

    /** @param cores the cores of each node, or zero for a node that must stay empty */
    static Placement best(long[] loads, int[] cores) {
        Partitioner partitioner = new Partitioner(loads, cores);
        long tooShort = Arrays.stream(loads).max().orElseThrow() - 1;
        long enough = partitioner.before[loads.length];
        while (enough - tooShort > 1) {
            long middle = tooShort + (enough - tooShort) / 2;
            if (partitioner.earliestStarts(middle)[0] == 0) {
                enough = middle;
            } else {
                tooShort = middle;
            }
        }
        return partitioner.within(enough);
    }

    /** Returns, for each node, the first member from which it and the later nodes could do all the rest in time. */
    private int[] earliestStarts(long time) {
        int[] starts = new int[cores.length + 1];
        starts[cores.length] = size;
        for (int node = cores.length - 1; node >= 0; node--) {
            int start = starts[node + 1];
            while (start > 0 && fits(start - 1, starts[node + 1], node, time)) {
                start--;
            }
            starts[node] = start;
        }
        return starts;
    }

    private boolean fits(int from, int to, int node, long time) {
        return cores[node] > 0 && Math.ceilDiv(before[to] - before[from], cores[node]) <= time;
    }

    /** Many partitions meet the time. This picks one that gives each node about its fair share of the load. */
    private Placement within(long time) {
        int[] earliest = earliestStarts(time);
        double loadPerCore = (double) before[size] / Arrays.stream(cores).sum();
        int[] nodeOf = new int[size];
        double share = 0;
        for (int node = 0, end = 0; node < cores.length; node++) {
            share += loadPerCore * cores[node];
            int start = end;
            while (end < earliest[node + 1]
                    || (end < size
                            && (before[end] + before[end + 1]) / 2.0 <= share
                            && fits(start, end + 1, node, time))) {
                nodeOf[end++] = node;
            }
        }
        return Placement.Runs.of(size, cores.length, index -> nodeOf[index]);
    }
}
