package io.tempo.cli.report.analysis;

import io.tempo.cli.report.graph.Events;
import io.tempo.cli.report.graph.Scenario;
import io.tempo.cli.report.trace.Trace;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds work that is spread unevenly, over the nodes or over the members of a collection. */
final class UnevenLoad {
    private static final double LEAST_FACTOR = 1.25;

    private UnevenLoad() {}

    /** Finds a node whose chares queue because it has more work for each core. The excess of slow chares does not count. */
    static Optional<Verdict> ofNodes(Job job, SlowChares slowChares) {
        Events events = job.events();
        int nodes = job.trace().header().nodes();
        double[] work = new double[nodes];
        double[] queued = new double[nodes];
        for (int node = 0; node < nodes; node++) {
            work[node] = job.cores().stretches.stream(node)
                    .mapToDouble(
                            event -> (double) events.computing[event] * slowChares.shareNeededBy(events.chareOf(event)))
                    .sum();
            queued[node] = job.cores().stretches.stream(node)
                    .mapToDouble(event -> (double) events.queued[event])
                    .sum();
        }
        int[] limited = IntStream.range(0, nodes)
                .filter(node -> job.cores().limitOf(node) > 0)
                .toArray();
        double[] load = new double[nodes];
        Arrays.stream(limited)
                .forEach(node -> load[node] = work[node] / job.cores().limitOf(node));
        double mean = Arrays.stream(limited).mapToDouble(node -> work[node]).sum()
                / Arrays.stream(limited)
                        .map(job.cores()::limitOf)
                        .asDoubleStream()
                        .sum();
        return Arrays.stream(limited)
                .boxed()
                .max(Comparator.comparingDouble(node -> load[node]))
                .filter(node -> load[node] > LEAST_FACTOR * mean)
                .map(node -> {
                    // Fewer chares on a node save each of the others no more than its time in the queue.
                    long savedNanos = job.replay().savingOf(Scenario.scaling(event -> {
                        int on = events.nodeOf(event);
                        return load[on] <= mean ? 1 : Math.max(mean / load[on], work[on] / (work[on] + queued[on]));
                    }));
                    String text = "The worst straggler is node " + node + ": it had " + Words.times(load[node] / mean)
                            + " as much computing for each core as the average node. With an even load, "
                            + job.shorter(savedNanos);
                    return new Verdict(Verdict.Kind.NODE, text, List.of(), List.of(node), savedNanos);
                });
    }

    /** Finds the collection in which the busiest member has most work beyond the mean. */
    static Optional<Verdict> ofMembers(Job job) {
        return job.peers().stream()
                .filter(peers -> peers.basis() == Peers.Basis.COLLECTION)
                .filter(peers -> peers.members().getLast().nanos() > LEAST_FACTOR * meanOf(peers))
                .max(Comparator.comparingDouble(
                        peers -> peers.members().getLast().nanos() - meanOf(peers)))
                .map(peers -> judge(job, peers));
    }

    private static double meanOf(Peers peers) {
        return peers.members().stream()
                .mapToDouble(Peers.Member::nanos)
                .average()
                .orElseThrow();
    }

    private static Verdict judge(Job job, Peers peers) {
        double mean = meanOf(peers);
        double[] factors = new double[job.events().chares()];
        Arrays.fill(factors, 1);
        peers.members().forEach(member -> factors[member.chare()] = mean / Math.max(1, member.nanos()));
        long savedNanos = job.replay()
                .savingOf(Scenario.scaling(event -> factors[job.events().chareOf(event)]));
        Peers.Member busiest = peers.members().getLast();
        String name = job.trace().chares().get(busiest.chare()).name();
        String text = "No single straggler stands out, but the load of " + Trace.Chare.collectionIn(name)
                + " is uneven: " + name + " worked for " + Words.duration(busiest.nanos())
                + ", and the average member for " + Words.duration(mean) + ". With an even load, "
                + job.shorter(savedNanos);
        return new Verdict(Verdict.Kind.IMBALANCE, text, List.of(busiest.chare()), List.of(), savedNanos);
    }
}
