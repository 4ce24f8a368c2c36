package io.tempo.internal.balance;

import io.tempo.internal.address.Placement;
import java.util.ArrayDeque;
import java.util.ArrayList;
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
    static final int MEASUREMENTS = 3;

    private final Placement placement;
    private final int[] cores;
    private final long periodNanos;
    private final double threshold;
    private final Deque<Span> recent = new ArrayDeque<>();
    private long measurement;
    private long openNanos;
    private long openSteps;

    /** A better placement, and a sentence that says why. */
    public record Proposal(Placement placement, String reason) {}

    /** What is known of a finished measurement without the members' own loads. */
    private record Span(long nanos, long steps, boolean mayPay) {
        double stepNanos() {
            return (double) nanos / steps;
        }
    }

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
    }

    public long nanosUntilDue() {
        return periodNanos - openNanos;
    }

    /** Returns the number of the measurement that the next steps belong to. */
    public long measurement() {
        return measurement;
    }

    /**
     * Takes some steps and how long they took, with what the loads of the current measurement have come to. Tells
     * whether a move may pay, so that {@link #propose} should be called.
     */
    public boolean observe(LoadSummary loads, long nanos, long steps) {
        openNanos += nanos;
        openSteps += steps;
        if (nanosUntilDue() > 0 || openSteps == 0) {
            return false;
        }
        if (recent.size() == MEASUREMENTS) {
            recent.removeFirst();
        }
        recent.add(new Span(
                openNanos, openSteps, loads.mostSavedNanos(Arrays.stream(cores).sum()) > threshold * openNanos));
        measurement++;
        openNanos = 0;
        openSteps = 0;
        return hasMeasuredEnough() && recent.stream().allMatch(Span::mayPay);
    }

    Placement placement() {
        return placement;
    }

    boolean hasMeasuredEnough() {
        return recent.size() == MEASUREMENTS;
    }

    /** Returns the mean time of a step in the last finished measurement. */
    double latestStepNanos() {
        return recent.getLast().stepNanos();
    }

    /** As {@link #latestStepNanos}, for the fastest of the latest measurements. */
    double fastestStepNanos() {
        return recent.stream().mapToDouble(Span::stepNanos).min().orElseThrow();
    }

    /** Takes each member's computing time in each of the latest measurements, oldest first. */
    public Optional<Proposal> propose(List<long[]> loads) {
        List<Measurement> measured = new ArrayList<>();
        Measurement all = new Measurement(placement.size());
        for (Span span : recent) {
            Measurement each = new Measurement(placement.size());
            each.add(loads.get(measured.size()), span.nanos, span.steps);
            all.add(each.loads, each.nanos, each.steps);
            measured.add(each);
        }
        Placement best = Partitioner.best(all.loads, cores);
        boolean pays = measured.stream()
                .allMatch(each -> longest(placement, each) - longest(best, each) > threshold * each.nanos);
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
