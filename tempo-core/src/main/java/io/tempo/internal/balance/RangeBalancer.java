package io.tempo.internal.balance;

import io.tempo.internal.address.KeyRanges;
import io.tempo.internal.address.Placement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Decides from measured computing times where the boundaries between the nodes of a keyed array should be. */
public final class RangeBalancer {
    /** How many stretches a node reports. A boundary can miss its best place by the weight of one. */
    private static final int STRETCHES = 128;

    private final double threshold;
    private int payingMeasurements;
    private long payingNanos;

    /**
     * What some nodes have computed in one measurement.
     *
     * @param slowestNodeNanos the highest load of a node, divided by its cores
     * @param calls how many calls they have begun, in this measurement and all before it
     */
    public record Totals(double slowestNodeNanos, long nanos, int cores, long calls) {
        public static Totals ofNode(long nanos, int cores, long calls) {
            return new Totals((double) nanos / cores, nanos, cores, calls);
        }

        public Totals plus(Totals other) {
            return new Totals(
                    Math.max(slowestNodeNanos, other.slowestNodeNanos),
                    nanos + other.nanos,
                    cores + other.cores,
                    calls + other.calls);
        }
    }

    /** The weight of the elements that come after the stretch before this one, up to a position. */
    public record Stretch(long last, long weight) {}

    /**
     * One node's load by position.
     *
     * @param fixedNanos the load of the elements that cannot move
     */
    public record NodeLoad(int node, int cores, long fixedNanos, List<Stretch> stretches) {
        /** Takes one stretch for each element, in any order, and joins neighbours so that few are left. */
        public static NodeLoad of(int node, int cores, long fixedNanos, List<Stretch> elements) {
            long enough = elements.stream().mapToLong(Stretch::weight).sum() / STRETCHES;
            List<Stretch> joined = new ArrayList<>();
            for (Stretch next : sorted(elements)) {
                if (!joined.isEmpty() && joined.getLast().weight + next.weight <= enough) {
                    joined.add(new Stretch(next.last, joined.removeLast().weight + next.weight));
                } else {
                    joined.add(next);
                }
            }
            return new NodeLoad(node, cores, fixedNanos, joined);
        }

        private double nanosPerCore(long movableNanos) {
            return (double) (fixedNanos + movableNanos) / cores;
        }
    }

    public RangeBalancer(double threshold) {
        this.threshold = threshold;
    }

    /** Takes a measurement that has lasted {@code nanos}, and tells whether enough in a row show that a move may pay. */
    public boolean observe(Totals totals, long nanos) {
        if (totals.slowestNodeNanos - (double) totals.nanos / totals.cores > threshold * nanos) {
            payingMeasurements++;
            payingNanos += nanos;
        } else {
            restart();
        }
        return payingMeasurements >= Balancer.MEASUREMENTS;
    }

    /** Tells whether the elements' loads so far are of no more use, so that the nodes should count from zero. */
    public boolean isAtStart() {
        return payingMeasurements == 0;
    }

    /** Forgets the measurements so far. */
    public void restart() {
        payingMeasurements = 0;
        payingNanos = 0;
    }

    /** Takes each live node's load since {@link #isAtStart} was last true, and returns better ranges if there are any. */
    public Optional<KeyRanges> propose(List<NodeLoad> loads) {
        double leastSavedNanos = threshold * payingNanos;
        restart();
        List<Stretch> all =
                loads.stream().flatMap(load -> load.stretches.stream()).toList();
        if (all.isEmpty()) {
            return Optional.empty();
        }
        int[] cores = new int[loads.getLast().node + 1];
        loads.forEach(load -> cores[load.node] = load.cores);
        KeyRanges best = split(all, cores);
        long[] after = new long[cores.length];
        all.forEach(stretch -> after[best.homeOf(stretch.last)] += stretch.weight);
        double slowestNow = 0;
        double slowestAfter = 0;
        for (NodeLoad load : loads) {
            slowestNow = Math.max(
                    slowestNow,
                    load.nanosPerCore(
                            load.stretches.stream().mapToLong(Stretch::weight).sum()));
            slowestAfter = Math.max(slowestAfter, load.nanosPerCore(after[load.node]));
        }
        return slowestNow - slowestAfter > leastSavedNanos ? Optional.of(best) : Optional.empty();
    }

    /**
     * Returns ranges that give each node a weight in proportion to its cores.
     *
     * @param stretches at least one, in any order
     * @param cores the cores of each node, or zero for a node that must stay empty
     */
    public static KeyRanges split(List<Stretch> stretches, int[] cores) {
        List<Stretch> distinct = sorted(stretches);
        Placement placement =
                Partitioner.best(distinct.stream().mapToLong(Stretch::weight).toArray(), cores);
        int[] firsts = IntStream.range(0, distinct.size())
                .filter(at -> at == 0 || placement.nodeOf(at) != placement.nodeOf(at - 1))
                .toArray();
        return new KeyRanges(
                Arrays.stream(firsts)
                        .mapToLong(at -> at == 0 ? Long.MIN_VALUE : distinct.get(at - 1).last + 1)
                        .toArray(),
                Arrays.stream(firsts).map(placement::nodeOf).toArray());
    }

    /** Also joins the stretches that end at the same position, since no boundary can go between them. */
    private static List<Stretch> sorted(List<Stretch> stretches) {
        List<Stretch> sorted = new ArrayList<>();
        stretches.stream().sorted(Comparator.comparingLong(Stretch::last)).forEach(next -> {
            boolean isSame = !sorted.isEmpty() && sorted.getLast().last == next.last;
            sorted.add(isSame ? new Stretch(next.last, sorted.removeLast().weight + next.weight) : next);
        });
        return sorted;
    }
}
