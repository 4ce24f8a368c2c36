package io.tempo.internal.balance;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** The loads of one node's members in the {@link Balancer}'s latest measurements. They stay here until it asks for them. */
public final class LoadHistory {
    private final int members;
    private final int cores;
    private final Deque<long[]> recent = new ArrayDeque<>();
    private long latest = -1;

    public LoadHistory(int members, int cores) {
        this.members = members;
        this.cores = cores;
    }

    /** Adds loads, by slot, to the measurement with this number, and returns what that has come to so far. */
    public synchronized LoadSummary add(long measurement, long[] loads) {
        if (measurement != latest) {
            latest = measurement;
            if (recent.size() == Balancer.MEASUREMENTS) {
                recent.removeFirst();
            }
            recent.add(new long[members]);
        }
        long[] sums = recent.getLast();
        Arrays.setAll(sums, slot -> sums[slot] + loads[slot]);
        return LoadSummary.of(sums, cores);
    }

    /** Returns the loads by slot in each of the latest measurements, oldest first. */
    public synchronized List<long[]> recent() {
        return recent.stream().map(long[]::clone).toList();
    }
}
