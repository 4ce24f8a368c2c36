package io.tempo.internal.trace;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.Id;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Follows the waiting in a profile back to the chares that caused it. A profile has no events, so the whole job counts as
 * one interval.
 *
 * <p>A chare is late for three reasons: it computed longer than its peers, it waited for other chares, or it waited longer
 * for a core than its peers. The time that others waited for it is divided in that proportion. It keeps the first part. The
 * second goes on to those it waited for, and the third to the chares that computed too long on its node.
 */
final class RootCauses {
    /** Limits the work, since the waiting in an even ring is passed round for ever. */
    private static final int MOST_STEPS = 20_000_000;

    private static final int FEWEST_ROUNDS = 10;
    private static final int MOST_ROUNDS = 1000;

    /**
     * @param causedNanos how long others waited for the chare, directly or through other chares
     * @param waitedNanos how long it waited for others
     */
    record Root(ChareRef chare, long causedNanos, long waitedNanos) {}

    /** One chare's totals from all nodes. */
    private static final class Sum {
        final ChareRef chare;
        final List<Awaited> waits = new ArrayList<>(0);
        int node = -1;
        long ownNanos;
        long coreWaitNanos;
        long waitedNanos;
        long excessNanos;
        long excessCoreWaitNanos;
        double unassignedNanos;
        double causedNanos;

        Sum(ChareRef chare) {
            this.chare = chare;
        }
    }

    private record Awaited(Sum peer, long nanos) {}

    private final Map<ChareRef, Sum> sums = new LinkedHashMap<>();

    /** By node, the waiting that came from waiting for its cores. */
    private final double[] throughCores;

    private int running;

    private RootCauses(int nodes) {
        throughCores = new double[nodes];
    }

    /** Returns the chares that have caused any waiting, the worst first. */
    static List<Root> of(List<Recording> byNode) {
        RootCauses causes = new RootCauses(byNode.size());
        for (int node = 0; node < byNode.size(); node++) {
            causes.add(node, byNode.get(node));
        }
        causes.compareWithPeers();
        int rounds = Math.clamp(MOST_STEPS / (causes.sums.size() + 1), FEWEST_ROUNDS, MOST_ROUNDS);
        for (int round = 0; round < rounds; round++) {
            causes.sums.values().forEach(causes::passOn);
        }
        causes.assignCoreWaits();
        return causes.ranking();
    }

    private void add(int node, Recording recording) {
        Map<Integer, Sum> byIndex = new HashMap<>();
        recording.chares().forEach(part -> byIndex.put(part.index, sums.computeIfAbsent(part.chare, Sum::new)));
        for (ChareTotals part : recording.chares()) {
            Sum sum = requireNonNull(byIndex.get(part.index));
            if (part.ownNanos > sum.ownNanos || (sum.node < 0 && part.hasRun)) {
                sum.node = node;
            }
            sum.ownNanos += Math.max(0, part.ownNanos);
            sum.coreWaitNanos += part.coreWaitNanos;
            sum.waitedNanos += part.waitedNanos;
            sum.unassignedNanos += (double) part.awaitedNanos;
            for (int slot = 0; part.waits != null && slot < LongestWaits.SLOTS; slot++) {
                if (part.waits.nanos[slot] > 0) {
                    sum.waits.add(
                            new Awaited(requireNonNull(byIndex.get(part.waits.peers[slot])), part.waits.nanos[slot]));
                }
            }
        }
    }

    /** A chare's peers are the members of its collection. For a single chare, all chares stand in. */
    private void compareWithPeers() {
        List<Sum> all = sums.values().stream()
                .filter(sum -> sum.node >= 0 && !sum.chare.id().kind().isHosted())
                .toList();
        running = all.size();
        Map<Id, List<Sum>> collections = new HashMap<>();
        all.forEach(sum -> collections
                .computeIfAbsent(sum.chare.id().keyedArray(), id -> new ArrayList<>(1))
                .add(sum));
        compare(all);
        collections.values().stream().filter(members -> members.size() > 1).forEach(RootCauses::compare);
    }

    private static void compare(List<Sum> peers) {
        long usualNanos = median(peers, sum -> sum.ownNanos);
        long usualCoreWaitNanos = median(peers, sum -> sum.coreWaitNanos);
        for (Sum sum : peers) {
            sum.excessNanos = Math.max(0, sum.ownNanos - usualNanos);
            sum.excessCoreWaitNanos = Math.max(0, sum.coreWaitNanos - usualCoreWaitNanos);
        }
    }

    private static long median(List<Sum> peers, ToLongFunction<Sum> figure) {
        return peers.isEmpty() ? 0 : peers.stream().mapToLong(figure).sorted().toArray()[(peers.size() - 1) / 2];
    }

    private void passOn(Sum sum) {
        long lateNanos = sum.excessNanos + sum.waitedNanos + sum.excessCoreWaitNanos;
        if (sum.unassignedNanos < 1 || lateNanos == 0 || sum.node < 0) {
            return;
        }
        double share = sum.unassignedNanos / (double) lateNanos;
        sum.unassignedNanos = 0;
        sum.causedNanos += share * (double) sum.excessNanos;
        throughCores[sum.node] += share * (double) sum.excessCoreWaitNanos;
        double listedNanos = 0;
        for (Awaited wait : sum.waits) {
            listedNanos += (double) wait.nanos;
        }
        for (Awaited wait : sum.waits) {
            wait.peer.unassignedNanos += share * (double) sum.waitedNanos * ((double) wait.nanos / listedNanos);
        }
    }

    private void assignCoreWaits() {
        double[] excessByNode = new double[throughCores.length];
        List<Sum> slow =
                sums.values().stream().filter(sum -> sum.excessNanos > 0).toList();
        slow.forEach(sum -> excessByNode[sum.node] += (double) sum.excessNanos);
        slow.forEach(
                sum -> sum.causedNanos += throughCores[sum.node] * ((double) sum.excessNanos / excessByNode[sum.node]));
    }

    private List<Root> ranking() {
        return sums.values().stream()
                .map(sum -> new Root(sum.chare, causedBy(sum), sum.waitedNanos))
                .filter(root -> root.causedNanos > 0)
                .sorted(Comparator.comparingLong(root -> -root.causedNanos))
                .toList();
    }

    private long causedBy(Sum sum) {
        if (sum.node < 0) {
            // Its records were lost with its node, so the waiting for it can be followed no further.
            return Math.round(sum.unassignedNanos);
        }
        // A chare can hold each other one up by no more than its excess. The rest was spent in the network.
        return Math.round(Math.min(sum.causedNanos, (double) sum.excessNanos * (running - 1)));
    }
}
