package io.tempo.cli.report.analysis;

import io.tempo.cli.report.graph.Events;
import io.tempo.cli.report.graph.Scenario;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds the nodes on which most chares take longer than their peers on other nodes. */
final class SlowNodes {
    private static final double LEAST_FACTOR = 1.2;

    /** Nodes that share a busy host are all preempted, and never quite equally. */
    private static final double LEAST_FACTOR_BY_PREEMPTION = 1.5;

    private final Job job;
    private final Totals totals;

    // By node: the time of its chares, the part of it that they would need elsewhere, and the preempted part.
    private final double[] busy;
    private final double[] needed;
    private final double[] preempted;

    /** For each slow chare that has no peer on its node, the share of its time that it would need elsewhere. */
    private final Map<Integer, Double> loneShares = new HashMap<>();

    /** By node, the greatest such share among the collections that have several members there, or zero. */
    private final double[] provenShares;

    private SlowNodes(Job job) {
        this.job = job;
        this.totals = job.totals();
        int nodes = job.trace().header().nodes();
        busy = new double[nodes];
        needed = new double[nodes];
        preempted = new double[nodes];
        provenShares = new double[nodes];
    }

    static Optional<Verdict> find(Job job) {
        SlowNodes search = new SlowNodes(job);
        search.compare();
        List<Integer> slow = IntStream.range(0, search.busy.length)
                .filter(search::isSlow)
                .boxed()
                .sorted(Comparator.comparingDouble(node -> search.needed[node] - search.busy[node]))
                .toList();
        return slow.isEmpty()
                ? Optional.empty()
                : Optional.of(Verdict.onWorstOrAll(slow, search::savingOf, search::verdict));
    }

    private boolean isSlow(int node) {
        return busy[node] > LEAST_FACTOR * needed[node]
                && (busy[node] > LEAST_FACTOR_BY_PREEMPTION * needed[node] || !isMostlyPreempted(node));
    }

    /** A node is slower by two factors: more own time, and more preemption for each second of it. Tells if the second is greater. */
    private boolean isMostlyPreempted(int node) {
        double busyElsewhere = Arrays.stream(busy).sum() - busy[node];
        double preemptedElsewhere = Arrays.stream(preempted).sum() - preempted[node];
        double factor = busy[node] / (busy[node] - preempted[node]) * (1 - preemptedElsewhere / busyElsewhere);
        return factor * factor > busy[node] / needed[node];
    }

    private void compare() {
        double[] shares = new double[totals.own.length];
        Arrays.fill(shares, 1);
        job.peers().forEach(peers -> compare(peers, shares));
        addLoneMembers(shares);
        for (int chare = 0; chare < shares.length; chare++) {
            int node = totals.home[chare];
            if (node != Events.NONE && !job.trace().chares().get(chare).isHosted()) {
                double nanos = (double) (totals.own[chare] + totals.preempted[chare]);
                busy[node] += nanos;
                needed[node] += nanos * shares[chare];
                preempted[node] += (double) totals.preempted[chare];
            }
        }
    }

    /** A node's time is that of its median member, so one slow member does not make its node slow. */
    private void compare(Peers peers, double[] shares) {
        Map<Integer, List<Peers.Member>> byNode = peers.members().stream()
                .collect(Collectors.groupingBy(
                        member -> totals.home[member.chare()], TreeMap::new, Collectors.toList()));
        if (byNode.size() < 2) {
            return;
        }
        double usualNanos = Medians.ofOthers(
                byNode.values().stream().mapToDouble(this::medianOf).sorted().toArray());
        for (List<Peers.Member> members : byNode.values()) {
            double nanos = medianOf(members);
            // With one member on a node, only preemption tells a slow node from a slow member.
            boolean isNodesDoing = members.size() > 1 || members.getFirst().nanos() < LEAST_FACTOR * usualNanos;
            double leastNanos = usualNanos * (peers.basis() == Peers.Basis.TASKS ? 1 + Farm.CLEAR_GAP : 1);
            double share = nanos > leastNanos && usualNanos > 0 ? usualNanos / nanos : 1;
            if (isNodesDoing) {
                members.forEach(member -> shares[member.chare()] = Math.min(shares[member.chare()], share));
            } else {
                loneShares.merge(members.getFirst().chare(), share, Math::min);
            }
            if (members.size() > 1) {
                int node = totals.home[members.getFirst().chare()];
                provenShares[node] = Math.max(provenShares[node], share);
            }
        }
    }

    /** A lone member's slowness is its node's doing as far as all other collections are slow there too. */
    private void addLoneMembers(double[] shares) {
        loneShares.forEach((chare, share) -> {
            double proven = provenShares[totals.home[chare]];
            if (proven > 0) {
                shares[chare] = Math.min(shares[chare], Math.max(share, proven));
            }
        });
    }

    private double medianOf(List<Peers.Member> members) {
        return Medians.of(members.stream().mapToDouble(member -> {
            int chare = member.chare();
            return member.nanos() * (1 + (double) totals.preempted[chare] / (double) Math.max(1, totals.own[chare]));
        }));
    }

    private long savingOf(List<Integer> nodes) {
        double[] shares = new double[busy.length];
        Arrays.fill(shares, 1);
        nodes.forEach(node -> shares[node] = needed[node] / busy[node]);
        Events events = job.events();
        long replayedNanos = job.replay()
                .savingOf(Scenario.scaling(event -> events.isHosted(event) ? 1 : shares[events.nodeOf(event)]));
        return job.withFarms(replayedNanos, farm -> farm.savingIfFaster(totals, chare -> shares[totals.home[chare]]));
    }

    private Verdict verdict(List<Integer> nodes, long savedNanos) {
        int worst = nodes.getFirst();
        String text = "The worst straggler is node " + worst + ": its chares took "
                + Words.times(busy[worst] / needed[worst]) + " as long as their peers on other nodes"
                + (isMostlyPreempted(worst) ? ", mostly because other threads of its host had the cores. " : ". ")
                + (nodes.size() == 1
                        ? ""
                        : "Chares were also slow on " + Words.nodes(nodes.subList(1, nodes.size())) + ". ")
                + "At the speed of the others, " + job.shorter(savedNanos);
        return new Verdict(Verdict.Kind.NODE, text, List.of(), nodes, savedNanos);
    }
}
