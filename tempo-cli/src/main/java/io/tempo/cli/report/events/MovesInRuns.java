package io.tempo.cli.report.events;

import static io.tempo.cli.report.trace.Trace.LANE;
import static io.tempo.cli.report.trace.Trace.NOBODY;
import static io.tempo.cli.report.trace.Trace.START;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.tempo.cli.report.trace.JobEvent;
import io.tempo.cli.report.trace.Search;
import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Finds the moves in a trace of version 1, which has no job events. A member has moved if its next run is on another node. */
final class MovesInRuns {
    private static final int MOST_NAMES = 6;

    private final Trace trace;
    private final Table runs;

    /** By group, the times at which its members have ended a step, in ascending order. */
    private final Map<Integer, long[]> stepEnds = new HashMap<>();

    /** One member's move, from the start of its pause on the old node to the end of its pause on the new one. */
    private record Hop(int chare, int from, int to, long startNanos, long endNanos, boolean isRollback) {}

    private MovesInRuns(Trace trace) {
        this.trace = trace;
        this.runs = trace.runs();
    }

    static List<JobEvent> of(Trace trace) {
        MovesInRuns finder = new MovesInRuns(trace);
        return finder.hops().stream()
                .sorted(Comparator.comparingLong(Hop::startNanos))
                .collect(groupingBy(hop -> trace.chares().get(hop.chare).group()))
                .values()
                .stream()
                .flatMap(ofOneArray -> finder.joinOverlapping(ofOneArray).stream())
                .sorted(Comparator.comparingLong(JobEvent::startNanos))
                .toList();
    }

    private List<Hop> hops() {
        List<Integer> byChare = IntStream.range(0, runs.size())
                .filter(run -> trace.chares().get(trace.chareOf(runs, run)).kind() == Trace.Kind.MEMBER)
                .boxed()
                .sorted(Comparator.<Integer>comparingInt(run -> trace.chareOf(runs, run))
                        .thenComparingLong(run -> runs.get(run, START)))
                .toList();
        List<Hop> hops = new ArrayList<>();
        for (int at = 1; at < byChare.size(); at++) {
            int before = byChare.get(at - 1);
            int after = byChare.get(at);
            if (trace.chareOf(runs, before) == trace.chareOf(runs, after)
                    && nodeOf(before) != nodeOf(after)
                    && !hasStepBetween(before, after)) {
                hops.add(hop(before, after));
            }
        }
        return hops;
    }

    private int nodeOf(int run) {
        return trace.lanes().get((int) runs.get(run, LANE)).node();
    }

    /** If the array took a step between two runs of a member, the trace lacks a run, such as one on a lost node. */
    private boolean hasStepBetween(int before, int after) {
        long[] ends = stepEnds.computeIfAbsent(
                trace.chares().get(trace.chareOf(runs, before)).group(), this::stepEndsOf);
        int next = Search.firstWhere(0, ends.length, at -> ends[at] > Trace.endOf(runs, before));
        return next < ends.length && ends[next] < runs.get(after, START);
    }

    private long[] stepEndsOf(int group) {
        Table waits = trace.waits();
        return IntStream.range(0, waits.size())
                .filter(wait -> trace.chares().get(trace.chareOf(waits, wait)).group() == group
                        && trace.labelOf(waits, wait).operation().equals(StepTimes.END_OF_STEP))
                .mapToLong(wait -> Trace.endOf(waits, wait))
                .sorted()
                .toArray();
    }

    private Hop hop(int before, int after) {
        int last = StepTimes.waitsIn(trace, before).max().orElse(NOBODY);
        int first = StepTimes.waitsIn(trace, after).min().orElse(NOBODY);
        return new Hop(
                trace.chareOf(runs, before),
                nodeOf(before),
                nodeOf(after),
                isPause(last) ? trace.waits().get(last, START) : Trace.endOf(runs, before),
                isPause(first) ? Trace.endOf(trace.waits(), first) : runs.get(after, START),
                !isPause(last) && !trace.header().lostNodes().isEmpty());
    }

    private boolean isPause(int wait) {
        return wait != NOBODY && trace.labelOf(trace.waits(), wait).operation().equals(StepTimes.PAUSE);
    }

    /** Members that move together are all paused at once. */
    private List<JobEvent> joinOverlapping(List<Hop> hops) {
        List<JobEvent> moves = new ArrayList<>();
        for (int from = 0, to; from < hops.size(); from = to) {
            long endNanos = hops.get(from).endNanos;
            for (to = from + 1; to < hops.size() && hops.get(to).startNanos < endNanos; to++) {
                endNanos = Math.max(endNanos, hops.get(to).endNanos);
            }
            moves.add(toMove(hops.subList(from, to), endNanos));
        }
        return moves;
    }

    private JobEvent toMove(List<Hop> hops, long endNanos) {
        Hop first = hops.getFirst();
        Trace.Chare member = trace.chares().get(first.chare);
        List<JobEvent.Route> routes = hops.stream()
                .sorted(Comparator.comparingInt(Hop::chare))
                .collect(groupingBy(hop -> List.of(hop.from, hop.to), LinkedHashMap::new, toList()))
                .values()
                .stream()
                .map(this::toRoute)
                .toList();
        String reason = hops.stream().anyMatch(Hop::isRollback) ? "loss" : "";
        return new JobEvent(
                JobEvent.Kind.MOVE,
                first.startNanos,
                Math.max(0, endNanos - first.startNanos),
                Trace.Chare.collectionIn(member.name()),
                member.group(),
                NOBODY,
                0,
                List.of(),
                "",
                new JobEvent.Move(false, reason, hops.size(), routes));
    }

    private JobEvent.Route toRoute(List<Hop> hops) {
        String which = hops.stream()
                .limit(MOST_NAMES)
                .map(hop -> trace.chares().get(hop.chare).name())
                .map(name -> name.substring(name.lastIndexOf('[') + 1).replace("]", ""))
                .collect(joining(", ", "", hops.size() > MOST_NAMES ? ", ..." : ""));
        return new JobEvent.Route(hops.getFirst().from, hops.getFirst().to, hops.size(), which);
    }
}
