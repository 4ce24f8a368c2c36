package io.tempo.internal.balance;

import io.tempo.internal.address.Placement;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Measures the members' loads under one placement. It proposes another placement once that would have saved enough time
 * in several measurements in a row.
 */
public final class Balancer {
    /** JIT warm-up or a GC pause can distort one or two measurements. */
    private static final int MEASUREMENTS = 3;

    private final Placement placement;
    private final int[] cores;
    private final long periodNanos;
    private final double threshold;
    private final Deque<Measurement> recent = new ArrayDeque<>();
    private Measurement open;

    /** A better placement, and a sentence that says why. */
    public record Proposal(Placement placement, String reason) {}

    private static final class Measurement {
        final long[] loads;
        long nanos;
        long steps;

        Measurement(int members) {
            loads = new long[members];
        }

        void add(long[] moreLoads, long moreNanos, long moreSteps) {
            Arrays.setAll(loads, index -> loads[index] + moreLoads[index]);
            nanos += moreNanos;
            steps += moreSteps;
        }
    }

    /** @param cores the cores of each node, or zero for a lost node */
    public Balancer(Placement placement, int[] cores, long periodNanos, double threshold) {
        this.placement = placement;
        this.cores = cores;
        this.periodNanos = periodNanos;
        this.threshold = threshold;
        this.open = new Measurement(placement.size());
    }

    public long nanosUntilDue() {
        return periodNanos - open.nanos;
    }

    /** Takes each member's computing time over some steps, and how long those took. */
    public Optional<Proposal> observe(long[] loads, long nanos, long steps) {
        open.add(loads, nanos, steps);
        if (nanosUntilDue() > 0 || open.steps == 0) {
            return Optional.empty();
        }
        recent.add(open);
        open = new Measurement(loads.length);
        if (recent.size() < MEASUREMENTS) {
            return Optional.empty();
        }
        Measurement all = new Measurement(loads.length);
        recent.forEach(each -> all.add(each.loads, each.nanos, each.steps));
        Placement best = Partitioner.best(all.loads, cores);
        boolean pays = recent.stream()
                .allMatch(each -> longest(placement, each) - longest(best, each) > threshold * each.nanos);
        recent.removeFirst();
        return pays ? Optional.of(new Proposal(best, explain(best, all))) : Optional.empty();
    }

    private double longest(Placement where, Measurement measured) {
        return Arrays.stream(timeByNode(where, measured)).max().orElseThrow();
    }

    /** Estimates each node's time: its load divided by its cores, but at least that of its slowest member. */
    private double[] timeByNode(Placement where, Measurement measured) {
        double[] shared = new double[cores.length];
        double[] times = new double[cores.length];
        for (int index = 0; index < measured.loads.length; index++) {
            int node = where.nodeOf(index);
            shared[node] += (double) measured.loads[index] / cores[node];
            times[node] = Math.max(times[node], Math.max(shared[node], (double) measured.loads[index]));
        }
        return times;
    }

    private String explain(Placement best, Measurement all) {
        double[] times = timeByNode(placement, all);
        List<Integer> byTime = IntStream.range(0, cores.length)
                .filter(node -> cores[node] > 0)
                .boxed()
                .sorted(Comparator.comparingDouble(node -> times[node]))
                .toList();
        double perMillisecond = 1e6 * all.steps;
        return String.format(
                Locale.ROOT,
                "node %d computed for %.2f ms a step and node %d for %.2f ms, and now none should need more than %.2f ms",
                byTime.getLast(),
                times[byTime.getLast()] / perMillisecond,
                byTime.getFirst(),
                times[byTime.getFirst()] / perMillisecond,
                longest(best, all) / perMillisecond);
    }
}
