package io.tempo.cli.report;

import static java.util.stream.Collectors.joining;

import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Ranks chares by their delay: the time that others waited for them, minus the time that they waited for others.
 * Because of the subtraction, a chare that is late only because it waited for another ranks low.
 */
record Stragglers(List<Straggler> worst, boolean oneStandsOut) {
    private static final int LISTED = 8;
    private static final double NOTABLE_SHARE_OF_LIFE = 0.1;

    /** The worst is compared with the fourth worst, so that two or three slow chares do not hide each other. */
    private static final int ORDINARY_RANK = 3;

    record Straggler(int chare, String name, List<Integer> nodes, long causedNanos, long waitedNanos, Load load) {
        long delayNanos() {
            return causedNanos - waitedNanos;
        }

        String nameAndPlace() {
            String place = nodes.stream().map(String::valueOf).collect(joining(" and "));
            return nodes.isEmpty() ? name : name + (nodes.size() == 1 ? " on node " : " on nodes ") + place;
        }
    }

    static Stragglers of(Trace trace, List<Load> byLane) {
        long[] caused = new long[trace.chares().size()];
        long[] waited = new long[caused.length];
        Table waits = trace.blames();
        for (int row = 0; row < waits.size(); row++) {
            int waiter = trace.chareOf(waits, row);
            int peer = (int) waits.get(row, Trace.PEER);
            if (peer != Trace.NOBODY && peer != waiter) {
                caused[peer] += trace.countedNanos(waits, row);
                waited[waiter] += trace.countedNanos(waits, row);
            }
        }
        List<Straggler> worst = IntStream.range(0, caused.length)
                .filter(chare -> caused[chare] > 0)
                .boxed()
                .sorted(Comparator.comparingLong(chare -> waited[chare] - caused[chare]))
                .limit(LISTED)
                .map(chare -> describe(trace, byLane, chare, caused[chare], waited[chare]))
                .toList();
        return new Stragglers(worst, !worst.isEmpty() && firstStandsOut(trace, worst));
    }

    private static Straggler describe(Trace trace, List<Load> byLane, int chare, long causedNanos, long waitedNanos) {
        List<Integer> nodes = new ArrayList<>();
        Load load = Load.NONE;
        for (int lane = 0; lane < byLane.size(); lane++) {
            if (trace.lanes().get(lane).chare() == chare) {
                nodes.add(trace.lanes().get(lane).node());
                load = load.plus(byLane.get(lane));
            }
        }
        return new Straggler(chare, trace.chares().get(chare).name(), nodes, causedNanos, waitedNanos, load);
    }

    private static boolean firstStandsOut(Trace trace, List<Straggler> worst) {
        Straggler first = worst.getFirst();
        long ordinaryNanos =
                worst.size() > ORDINARY_RANK ? worst.get(ORDINARY_RANK).delayNanos() : 0;
        // Uses the longest wait of one chare, and not the sum over all. Some member is last in every collective, and
        // with many members even tiny waits add up to a large sum.
        long harmNanos = greatestLossNanos(trace, first.chare()) - first.waitedNanos();
        Load load = first.load();
        boolean hasRows = !first.nodes().isEmpty();
        // A member that the network releases last from one collective also enters the next one last. So a chare counts
        // only if its own computing and sleeping explain at least half of that wait.
        boolean isOwnDoing = !hasRows || 2 * (load.computingNanos() + load.sleepingNanos()) >= harmNanos;
        return isOwnDoing
                && harmNanos > NOTABLE_SHARE_OF_LIFE * (hasRows ? load.totalNanos() : trace.wholeNanos())
                && first.delayNanos() >= 2 * ordinaryNanos;
    }

    /** The most that any one chare waited for the culprit. */
    private static long greatestLossNanos(Trace trace, int culprit) {
        long[] lost = new long[trace.chares().size()];
        Table waits = trace.blames();
        for (int row = 0; row < waits.size(); row++) {
            if (waits.get(row, Trace.PEER) == culprit) {
                lost[trace.chareOf(waits, row)] += trace.countedNanos(waits, row);
            }
        }
        lost[culprit] = 0;
        return Arrays.stream(lost).max().orElseThrow();
    }

    String headline() {
        if (worst.isEmpty() || worst.getFirst().delayNanos() <= 0) {
            return "No straggler stands out: no chare kept others waiting for longer than it waited for them.";
        }
        Straggler first = worst.getFirst();
        String figures = "others waited a total of " + duration(first.causedNanos()) + " for it, and it waited "
                + duration(first.waitedNanos()) + " for them.";
        return oneStandsOut
                ? "The worst straggler is " + first.nameAndPlace() + ": " + figures
                : "No straggler stands out. The nearest is " + first.nameAndPlace() + ": " + figures;
    }

    private static String duration(long nanos) {
        List<String> units = List.of("ns", "µs", "ms", "s");
        double value = (double) nanos;
        int unit = 0;
        for (; value >= 999.5 && unit < units.size() - 1; unit++) {
            value /= 1000;
        }
        String pattern = unit == 0 || value >= 99.95 ? "%,.0f %s" : value >= 9.995 ? "%.1f %s" : "%.2f %s";
        return String.format(Locale.ROOT, pattern, value, units.get(unit));
    }
}
