package io.tempo.cli.report.analysis;

import static io.tempo.cli.report.graph.Events.NONE;

import io.tempo.cli.report.graph.EventType;
import io.tempo.cli.report.graph.Events;
import io.tempo.cli.report.graph.Graph;
import io.tempo.cli.report.graph.Operations;
import io.tempo.cli.report.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Chares that take their tasks as they become free: the workers of one dispatcher, or all forks that were queued. A slow
 * worker there computes no longer than the others, but does fewer tasks. And a replay, in which every worker keeps its
 * tasks, would miss what the others gain when it is mended.
 *
 * @param dispatcher {@link Events#NONE} for forks
 */
record Farm(int dispatcher, List<Worker> workers) {
    /** A worker is slow if its tasks take this much longer. The times of single tasks vary more than sums do. */
    static final double CLEAR_GAP = 0.5;

    private static final int FEWEST_WORKERS = 3;
    private static final int FEWEST_TASKS = 2;

    /** The share of a worker's messages that must each be the answer to its own. */
    private static final double ANSWERED_SHARE = 0.6;

    /**
     * @param taskNanos the median of its own time for one task
     * @param startNanos when its first task began
     * @param endNanos when it had delivered its last
     */
    record Worker(int chare, int tasks, double taskNanos, long startNanos, long endNanos) {}

    static List<Farm> allIn(Graph graph, Totals totals) {
        Events events = graph.events;
        Map<Integer, List<Worker>> byDispatcher = new TreeMap<>();
        for (int chare = 0; chare < events.chares(); chare++) {
            if (totals.home[chare] == NONE || events.isHosted(events.firstOf(chare))) {
                continue;
            }
            if (events.is(events.firstOf(chare), EventType.WAIT, Operations.START)) {
                int start = events.firstOf(chare);
                long beganNanos = events.end[start] + events.queued[start + 1];
                long endNanos = events.start[events.limitOf(chare) - 1];
                byDispatcher
                        .computeIfAbsent(NONE, none -> new ArrayList<>())
                        .add(new Worker(chare, 1, (double) totals.own[chare], beganNanos, endNanos));
            } else {
                addIfWorker(graph, chare, byDispatcher);
            }
        }
        return byDispatcher.entrySet().stream()
                .filter(farm -> farm.getValue().size() >= FEWEST_WORKERS)
                .map(farm -> new Farm(farm.getKey(), farm.getValue()))
                .toList();
    }

    private static void addIfWorker(Graph graph, int chare, Map<Integer, List<Worker>> byDispatcher) {
        Events events = graph.events;
        int[] receives = IntStream.range(events.firstOf(chare), events.limitOf(chare))
                .filter(event -> graph.reason[event] == Graph.Reason.MESSAGE)
                .toArray();
        if (receives.length < FEWEST_TASKS || hasUnpairedReply(graph, chare)) {
            return;
        }
        int dispatcher = events.chareOf(graph.cause[receives[receives.length - 1]]);
        DoubleStream.Builder taskNanos = DoubleStream.builder();
        int answers = 0;
        for (int at = 1; at < receives.length; at++) {
            int send = graph.cause[receives[at]];
            answers += events.chareOf(send) == dispatcher && answers(graph, send, chare) ? 1 : 0;
            taskNanos.add((double) IntStream.rangeClosed(receives[at - 1] + 1, receives[at])
                    .mapToLong(events::own)
                    .sum());
        }
        if (answers >= ANSWERED_SHARE * (receives.length - 1)) {
            long startNanos = events.start[graph.cause[receives[0]]];
            long endNanos = Math.max(events.end[receives[receives.length - 1]], lastWorkOf(events, chare));
            byDispatcher
                    .computeIfAbsent(dispatcher, unseen -> new ArrayList<>())
                    .add(new Worker(chare, receives.length - 1, Medians.of(taskNanos.build()), startNanos, endNanos));
        }
    }

    /** A deferred reply has no send. The tasks before and after it would count as one long task. */
    private static boolean hasUnpairedReply(Graph graph, int chare) {
        Events events = graph.events;
        return IntStream.range(events.firstOf(chare), events.limitOf(chare))
                .anyMatch(event -> graph.reason[event] == Graph.Reason.UNKNOWN
                        && events.is(event, EventType.WAIT, Operations.AWAIT)
                        && events.peerOf(event) != Trace.NOBODY);
    }

    /** Tells whether a send comes right after a receive from that chare. */
    private static boolean answers(Graph graph, int send, int chare) {
        return !graph.events.isFirst(send)
                && graph.reason[send - 1] == Graph.Reason.MESSAGE
                && graph.events.chareOf(graph.cause[send - 1]) == chare;
    }

    private static long lastWorkOf(Events events, int chare) {
        return IntStream.range(events.firstOf(chare), events.limitOf(chare))
                .filter(event -> events.type[event] == EventType.SEND)
                .mapToLong(event -> events.start[event])
                .max()
                .orElse(0);
    }

    /** Tells whether its workers' numbers of tasks differ, so that their total times say nothing about their speed. */
    boolean hasUnequalShares() {
        return workers.stream().mapToInt(Worker::tasks).distinct().count() > 1;
    }

    /** Tells whether the messages between a worker and the dispatcher cross the network, and the links of these nodes. */
    boolean isReachedOver(Totals totals, int worker, List<Integer> nodes) {
        return dispatcher != NONE
                && totals.home[worker] != totals.home[dispatcher]
                && List.of(totals.home[worker], totals.home[dispatcher]).containsAll(nodes);
    }

    /** Returns how much sooner the farm would be done, if each worker needed only that share of its time. */
    long savingIfFaster(Totals totals, IntToDoubleFunction shareNeeded) {
        if (dispatcher != NONE) {
            // A slow worker also slows those with which it shares a core.
            Set<Integer> nodes = workers.stream()
                    .filter(worker -> shareNeeded.applyAsDouble(worker.chare) < 1)
                    .map(worker -> totals.home[worker.chare])
                    .collect(Collectors.toSet());
            return Math.max(
                    savingIfLikeOthers(totals, chare -> shareNeeded.applyAsDouble(chare) < 1),
                    savingIfLikeOthers(totals, chare -> nodes.contains(totals.home[chare])));
        }
        double busyNanos = 0;
        double neededNanos = 0;
        for (Worker worker : workers) {
            double nanos = (double) (totals.own[worker.chare] + totals.preempted[worker.chare]);
            busyNanos += nanos;
            neededNanos += nanos * shareNeeded.applyAsDouble(worker.chare);
        }
        return busyNanos == 0 ? 0 : Math.round((double) spanOf(workers) * (1 - neededNanos / busyNanos));
    }

    /** Returns how much sooner it would be done, if these workers did as many tasks in a second as the others. */
    long savingIfLikeOthers(Totals totals, IntPredicate isSlow) {
        List<Worker> others =
                workers.stream().filter(worker -> !isSlow.test(worker.chare)).toList();
        if (dispatcher == NONE || others.isEmpty() || others.size() == workers.size() || !hasUnequalShares()) {
            return 0;
        }
        double neededNanos = (double) spanOf(others) * meanTasksOf(workers) / meanTasksOf(others);
        // The farm can get no faster than its dispatcher.
        return Math.max(0, spanOf(workers) - Math.max(Math.round(neededNanos), totals.own[dispatcher]));
    }

    private static double meanTasksOf(List<Worker> some) {
        return some.stream().mapToInt(Worker::tasks).average().orElseThrow();
    }

    private static long spanOf(List<Worker> some) {
        return some.stream().mapToLong(Worker::endNanos).max().orElseThrow()
                - some.stream().mapToLong(Worker::startNanos).min().orElseThrow();
    }
}
