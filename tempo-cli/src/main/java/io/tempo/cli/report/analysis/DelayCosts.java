package io.tempo.cli.report.analysis;

import static io.tempo.cli.report.graph.Events.NONE;

import io.tempo.cli.report.graph.Buckets;
import io.tempo.cli.report.graph.Cores;
import io.tempo.cli.report.graph.EventType;
import io.tempo.cli.report.graph.Events;
import io.tempo.cli.report.graph.Graph;
import io.tempo.cli.report.graph.Replay;
import io.tempo.cli.report.trace.Trace;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * Charges each wait to its roots, by the delay analysis of Böhme, Geimer, Wolf and Arnold (ICPP 2010).
 *
 * <p>A wait's cost is its length, plus what it has been charged for making others wait. The part after the send goes to the
 * network. For the rest, the waiter and the late chare are compared since they last met. The late chare is charged for the
 * share by which it computed longer. The share for which it waited itself is charged to those waits, and the share by which
 * it queued longer for a core to the chares that had the cores. If it left their last collective call later,
 * that share goes to the network. Waits are handled from the last to the first, so each has
 * its whole cost before it passes that on.
 */
final class DelayCosts {
    /** By chare, and then for the network: how long others waited for it, and how long still others waited for those. */
    final double[] direct;

    final double[] indirect;

    private final Graph graph;
    private final Events events;
    private final Cores cores;
    private final Replay replay;

    /** By node. */
    private final int[] elementsOn;

    // Sums over all events before an index, so that the sum over an interval is one subtraction.
    private final long[] own;
    private final long[] queued;
    private final long[] waited;

    /** By wait, the last event at which its chare met the late one, and the same for the late chare. */
    private final int[] waiterMet;

    private final int[] causeMet;

    // Charges for each nanosecond of an interval. They are added at its last index, and taken off before its first.
    private final double[] waitRates;
    private final double[] queueRates;
    private final double[] holderRates;
    private final long[] heldBefore;

    DelayCosts(Graph graph, Cores cores, Replay replay) {
        this.graph = graph;
        this.events = graph.events;
        this.cores = cores;
        this.replay = replay;
        int size = events.size();
        direct = new double[events.chares() + 1];
        indirect = new double[events.chares() + 1];
        elementsOn = new int[events.trace.header().nodes()];
        events.trace.lanes().stream()
                .filter(lane -> events.trace.chares().get(lane.chare()).kind() == Trace.Kind.ELEMENT)
                .forEach(lane -> elementsOn[lane.node()]++);
        own = sumsBefore(size, events::own);
        queued = sumsBefore(size, event -> events.queued[event]);
        waited = sumsBefore(size, event -> events.type[event] == EventType.WAIT ? events.duration(event) : 0);
        heldBefore = sumsBefore(cores.stretches.size(), at -> events.held(cores.stretches.at(at)));
        waiterMet = new int[size];
        causeMet = new int[size];
        waitRates = new double[size];
        queueRates = new double[size];
        holderRates = new double[cores.stretches.size() + 1];
        findMeetings();
        chargeWaits();
        chargeHolders();
    }

    int network() {
        return events.chares();
    }

    private static long[] sumsBefore(int size, IntToLongFunction valueOf) {
        long[] sums = new long[size + 1];
        for (int at = 0; at < size; at++) {
            sums[at + 1] = sums[at] + valueOf.applyAsLong(at);
        }
        return sums;
    }

    /** Two chares meet in a collective call, and when one receives from the other. */
    private void findMeetings() {
        int[] lastCollective = new int[events.size()];
        for (int event = 0; event < events.size(); event++) {
            boolean followsOne = events.isFirst(event) || graph.reason[event - 1] == Graph.Reason.COLLECTIVE;
            lastCollective[event] = events.isFirst(event) ? event : followsOne ? event - 1 : lastCollective[event - 1];
        }
        int[] lastWaitFor = new int[events.chares()];
        Arrays.fill(lastWaitFor, NONE);
        for (int wait = 0; wait < events.size(); wait++) {
            int cause = graph.cause[wait];
            if (cause != NONE) {
                int earlier = lastWaitFor[events.chareOf(cause)];
                boolean haveMet = earlier > lastCollective[wait] && graph.cause[earlier] < cause;
                waiterMet[wait] = haveMet ? earlier : lastCollective[wait];
                causeMet[wait] = Math.max(haveMet ? graph.cause[earlier] : 0, lastCollective[cause]);
                // A second receive from the same burst of sends says nothing new about when they met.
                if (!haveMet || events.start[cause] > events.start[graph.cause[earlier]]) {
                    lastWaitFor[events.chareOf(cause)] = wait;
                }
            }
        }
    }

    private void chargeWaits() {
        int[] byRank = new int[events.size()];
        for (int event = 0; event < byRank.length; event++) {
            byRank[replay.rankOf(event)] = event;
        }
        for (int rank = byRank.length - 1; rank >= 0; rank--) {
            int event = byRank[rank];
            if (!events.isFirst(event)) {
                chargeQueue(event, queueRates[event] * (double) events.queued[event]);
                queueRates[event - 1] += queueRates[event];
                waitRates[event - 1] += waitRates[event];
                charge(event - 1);
            }
        }
    }

    private void charge(int wait) {
        if (events.type[wait] != EventType.WAIT) {
            return;
        }
        int cause = replay.causeOfDelay(wait);
        long lateNanos =
                cause == NONE ? 0 : Math.clamp(events.start[cause] - events.start[wait], 0, events.duration(wait));
        double directRate = weightOf(wait);
        double indirectRate = Math.max(0, waitRates[wait]);
        if (graph.usesNetwork[wait] && (cause != NONE || graph.reason[wait] != Graph.Reason.MESSAGE)) {
            direct[network()] += directRate * (double) (events.duration(wait) - lateNanos);
            indirect[network()] += indirectRate * (double) (events.duration(wait) - lateNanos);
        }
        if (lateNanos > 0) {
            chargeLateChare(wait, cause, directRate * (double) lateNanos, indirectRate * (double) lateNanos);
        }
    }

    /** The main chare's waiting wastes nothing. An idle element has no thread, and counts only with its share of the cores. */
    private double weightOf(int wait) {
        int node = events.nodeOf(wait);
        boolean isIdleElement = !events.isFirst(wait) && events.type[wait - 1] == EventType.END;
        if (isIdleElement) {
            return Math.min(1, (double) events.trace.header().coresOf(node) / Math.max(1, elementsOn[node]));
        }
        return events.isHosted(wait) ? 0 : 1;
    }

    private void chargeLateChare(int wait, int cause, double directCost, double indirectCost) {
        int since = causeMet[wait];
        long longerNanos = Math.max(0, between(own, since, cause) - between(own, waiterMet[wait], wait));
        long queuedNanos = between(queued, since, cause);
        long longerQueuedNanos = Math.max(0, queuedNanos - between(queued, waiterMet[wait], wait));
        long waitedNanos = between(waited, since, Math.max(since, cause - 1));
        long releasedLaterNanos = graph.reason[since] == Graph.Reason.COLLECTIVE && graph.usesNetwork[since]
                ? Math.max(0, events.end[since] - events.end[waiterMet[wait]])
                : 0;
        double lateNanos = (double) Math.max(1, longerNanos + longerQueuedNanos + waitedNanos + releasedLaterNanos);
        chargeRoot(events.chareOf(cause), (double) longerNanos / lateNanos, directCost, indirectCost);
        chargeRoot(network(), (double) releasedLaterNanos / lateNanos, 0, directCost + indirectCost);
        double rate = (directCost + indirectCost) / lateNanos;
        if (waitedNanos > 0) {
            waitRates[cause - 1] += rate;
            waitRates[since] -= rate;
        }
        if (longerQueuedNanos > 0) {
            queueRates[cause] += rate * (double) longerQueuedNanos / (double) queuedNanos;
            queueRates[since] -= rate * (double) longerQueuedNanos / (double) queuedNanos;
        }
    }

    private void chargeRoot(int root, double share, double directCost, double indirectCost) {
        direct[root] += share * directCost;
        indirect[root] += share * indirectCost;
    }

    /** Returns the sum over the events after one, up to and with another. */
    private static long between(long[] sumsBefore, int after, int last) {
        return sumsBefore[last + 1] - sumsBefore[after + 1];
    }

    private void chargeQueue(int event, double cost) {
        if (cost < 1) {
            return;
        }
        long gotCore = events.start[event] - events.held(event);
        int from = cores.positionAt(events.nodeOf(event), gotCore - events.queued[event]);
        int to = cores.positionAt(events.nodeOf(event), gotCore);
        if (from < to) {
            double rate = cost / (double) (heldBefore[to] - heldBefore[from]);
            holderRates[to] += rate;
            holderRates[from] -= rate;
        }
    }

    private void chargeHolders() {
        Buckets stretches = cores.stretches;
        double rate = 0;
        for (int at = stretches.size() - 1; at >= 0; at--) {
            rate += holderRates[at + 1];
            int holder = stretches.at(at);
            indirect[events.chareOf(holder)] += Math.max(0, rate) * (double) events.computing[holder];
        }
    }
}
