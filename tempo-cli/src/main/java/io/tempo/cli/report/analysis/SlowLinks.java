package io.tempo.cli.report.analysis;

import io.tempo.cli.report.graph.Buckets;
import io.tempo.cli.report.graph.EventType;
import io.tempo.cli.report.graph.Events;
import io.tempo.cli.report.graph.Graph;
import io.tempo.cli.report.graph.Scenario;
import io.tempo.cli.report.trace.Trace;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Finds where messages between nodes take much longer than other messages of their size. */
final class SlowLinks {
    private static final double LEAST_FACTOR = 3;

    /** Below this size, a message's time hardly depends on its size. */
    private static final long SMALL_BYTES = 1024;

    private static final int MOST_MESSAGES_AHEAD = 32;

    /** Two nodes, the lower first. */
    private record Pair(int low, int high) {
        static Pair of(int node, int other) {
            return new Pair(Math.min(node, other), Math.max(node, other));
        }

        boolean has(int node) {
            return low == node || high == node;
        }
    }

    /** The sums over a pair's messages, of their median transit and of the usual one. */
    private static final class Sums {
        double nanos;
        double usualNanos;

        boolean isSlow() {
            return nanos > LEAST_FACTOR * usualNanos;
        }
    }

    private final Job job;
    private final Graph graph;
    private final Events events;

    /** By class of size, the median transit between the two nodes for which that is least. */
    private final Map<Integer, Double> usualNanos = new HashMap<>();

    private final Map<Pair, Sums> pairs = new LinkedHashMap<>();

    private SlowLinks(Job job) {
        this.job = job;
        this.graph = job.graph();
        this.events = job.events();
    }

    static Optional<Verdict> find(Job job) {
        SlowLinks search = new SlowLinks(job);
        search.measure();
        return search.pairs.entrySet().stream()
                .filter(pair -> pair.getValue().isSlow())
                .max(Comparator.comparingDouble(pair -> pair.getValue().nanos - pair.getValue().usualNanos))
                .map(worst -> search.judge(search.endsAtFault(worst.getKey())));
    }

    /** A transit is known only if the receiver was waiting when the message arrived. */
    private void measure() {
        Map<Integer, Map<Pair, DoubleStream.Builder>> bySize = new TreeMap<>();
        IntStream known = IntStream.range(0, events.size())
                .filter(wait ->
                        graph.reason[wait] == Graph.Reason.MESSAGE && graph.usesNetwork[wait] && graph.wasHeldUp[wait]);
        // A sender's events are numbered in order, which decides among sends at one instant.
        IntStream bySend = Buckets.sorted(known, wait -> graph.cause[wait]);
        Buckets bySender = Buckets.of(
                job.trace().header().nodes(),
                Buckets.sorted(bySend, wait -> events.start[graph.cause[wait]]),
                wait -> events.nodeOf(graph.cause[wait]));
        for (int at = 0; at < bySender.size(); at++) {
            int wait = bySender.at(at);
            if (!wasQueuedAtSender(bySender, at)) {
                bySize.computeIfAbsent(sizeClassOf(wait), size -> new LinkedHashMap<>())
                        .computeIfAbsent(pairOf(wait), pair -> DoubleStream.builder())
                        .add((double) graph.transit[wait]);
            }
        }
        bySize.forEach((size, byPair) -> {
            Map<Pair, double[]> transits = new LinkedHashMap<>();
            byPair.forEach((pair, times) -> transits.put(pair, times.build().toArray()));
            if (transits.size() > 1) {
                compare(size, transits);
            }
        });
    }

    /**
     * Tells whether a message to another node, which was sent before this one, was under way for most of this one's transit.
     * In a scatter, the last node would otherwise seem to have a slow link.
     */
    private boolean wasQueuedAtSender(Buckets bySender, int at) {
        int wait = bySender.at(at);
        int first = Math.max(bySender.startOf(events.nodeOf(graph.cause[wait])), at - MOST_MESSAGES_AHEAD);
        return IntStream.range(first, at)
                .map(bySender::at)
                .filter(ahead -> events.nodeOf(ahead) != events.nodeOf(wait))
                .mapToLong(ahead -> events.end[wait] - events.end[ahead])
                .anyMatch(laterNanos -> laterNanos >= 0 && 2 * laterNanos < graph.transit[wait]);
    }

    private void compare(int size, Map<Pair, double[]> transits) {
        double usual = Math.max(
                1,
                transits.values().stream()
                        .mapToDouble(times -> Medians.of(DoubleStream.of(times)))
                        .min()
                        .orElseThrow());
        usualNanos.put(size, usual);
        transits.forEach((pair, times) -> {
            Sums sums = pairs.computeIfAbsent(pair, unseen -> new Sums());
            sums.nanos += Medians.of(DoubleStream.of(times)) * times.length;
            sums.usualNanos += usual * times.length;
        });
    }

    private int sizeClassOf(int wait) {
        return Long.numberOfLeadingZeros(events.cell(graph.cause[wait], Trace.BYTES) / SMALL_BYTES);
    }

    private Pair pairOf(int wait) {
        return Pair.of(events.nodeOf(graph.cause[wait]), events.nodeOf(wait));
    }

    /** Returns the one of a slow pair's nodes whose other pairs are slow too, or both if the trace cannot tell. */
    private List<Integer> endsAtFault(Pair pair) {
        int order = Double.compare(evidenceAgainst(pair.low), evidenceAgainst(pair.high));
        List<Integer> likelier = order > 0 ? List.of(pair.low) : List.of(pair.high);
        return order != 0 && evidenceAgainst(likelier.getFirst()) > 0 ? likelier : List.of(pair.low, pair.high);
    }

    /** Returns how many more of a node's pairs are slow than not. */
    private int evidenceAgainst(int node) {
        return pairs.entrySet().stream()
                .filter(pair -> pair.getKey().has(node))
                .mapToInt(pair -> pair.getValue().isSlow() ? 1 : -1)
                .sum();
    }

    private Verdict judge(List<Integer> nodes) {
        Map<Pair, Sums> slow = pairs.entrySet().stream()
                .filter(pair -> nodes.stream().allMatch(pair.getKey()::has)
                        && pair.getValue().isSlow())
                .collect(Collectors.toMap(
                        Map.Entry::getKey, Map.Entry::getValue, (one, same) -> one, LinkedHashMap::new));
        double factor = slow.values().stream().mapToDouble(sums -> sums.nanos).sum()
                / slow.values().stream().mapToDouble(sums -> sums.usualNanos).sum();
        long savedNanos = job.withFarms(
                job.replay().savingOf(atUsualSpeed(nodes, factor)),
                farm -> farm.savingIfLikeOthers(job.totals(), chare -> farm.isReachedOver(job.totals(), chare, nodes)));
        String text = "The network is the cause: messages " + (nodes.size() == 1 ? "to and from " : "between ")
                + Words.nodes(nodes) + " took " + Words.times(factor)
                + " as long as others of their size. At the usual speed, " + job.shorter(savedNanos);
        return new Verdict(Verdict.Kind.NETWORK, text, List.of(), nodes, savedNanos);
    }

    /** The trace does not show the messages of a collective call or a join, which are taken to be slowed by the same factor. */
    private Scenario atUsualSpeed(List<Integer> nodes, double factor) {
        Set<Integer> groupsThere = job.trace().lanes().stream()
                .filter(lane -> nodes.contains(lane.node()))
                .map(lane -> groupOf(lane.chare()))
                .collect(Collectors.toSet());
        return new Scenario() {
            @Override
            public long startup(int event, long nanos) {
                boolean isSlowed = events.type[event] != EventType.BEGIN
                        || (graph.cause[event] != Events.NONE && isSuspect(event));
                return isSlowed ? Math.round((double) nanos / factor) : nanos;
            }

            private boolean isSuspect(int wait) {
                Pair pair = pairOf(wait);
                return pair.low != pair.high && nodes.stream().allMatch(pair::has);
            }

            @Override
            public long network(int wait, long nanos) {
                if (graph.reason[wait] != Graph.Reason.MESSAGE) {
                    int other = graph.cause[wait] == Events.NONE ? wait : graph.cause[wait];
                    return (groupsThere.contains(groupOf(events.chareOf(other)))
                                    || groupsThere.contains(groupOf(events.chareOf(wait))))
                            ? Math.round((double) nanos / factor)
                            : nanos;
                }
                double usual = usualNanos.getOrDefault(sizeClassOf(wait), (double) nanos / factor);
                return isSuspect(wait) ? Math.min(nanos, Math.round(usual)) : nanos;
            }
        };
    }

    private int groupOf(int chare) {
        return job.trace().chares().get(chare).group();
    }
}
