package io.tempo.cli.report.analysis;

import io.tempo.cli.report.trace.Table;
import io.tempo.cli.report.trace.Trace;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Why a job took as long as it did.
 *
 * @param criticalPath as {@link CriticalPath} describes it
 * @param roots those that caused most waiting, the worst first
 */
public record Analysis(Verdict verdict, Table criticalPath, List<Root> roots) {
    private static final int ROOTS_LISTED = 8;

    /**
     * A chare at which waiting began, or the network.
     *
     * @param chare {@link Trace#NOBODY} for the network
     * @param name with the chare's nodes
     * @param directNanos how long chares waited for it
     * @param indirectNanos how long others waited in turn for those chares, or for a core that it had
     * @param onPathNanos its time on the critical path
     * @param ownNanos how long it computed and slept
     */
    public record Root(int chare, String name, long directNanos, long indirectNanos, long onPathNanos, long ownNanos) {}

    public static Analysis of(Trace trace) {
        Job job = Job.of(trace);
        Table path = CriticalPath.of(job.graph(), job.cores(), job.replay());
        long computingNanos = IntStream.range(0, path.size())
                .filter(row -> CriticalPath.kindOf(path, row) == CriticalPath.Kind.COMPUTING)
                .mapToLong(row -> path.get(row, Trace.DURATION))
                .sum();
        return new Analysis(Verdicts.of(job, computingNanos), path, rootsOf(job, timesOn(path, job)));
    }

    /** Returns the work of each chare on the path, and then the time in the network. */
    private static long[] timesOn(Table path, Job job) {
        DelayCosts costs = job.costs();
        long[] onPath = new long[costs.network() + 1];
        for (int row = 0; row < path.size(); row++) {
            switch (CriticalPath.kindOf(path, row)) {
                case COMPUTING, SLEEPING -> onPath[job.trace().chareOf(path, row)] += path.get(row, Trace.DURATION);
                case NETWORK -> onPath[costs.network()] += path.get(row, Trace.DURATION);
                case CORE, OTHER -> {}
            }
        }
        return onPath;
    }

    private static List<Root> rootsOf(Job job, long[] onPath) {
        DelayCosts costs = job.costs();
        return IntStream.rangeClosed(0, costs.network())
                .filter(root -> costs.direct[root] + costs.indirect[root] >= 1)
                .boxed()
                .sorted(Comparator.comparingDouble(root -> -costs.direct[root] - costs.indirect[root]))
                .limit(ROOTS_LISTED)
                .map(root -> new Root(
                        root == costs.network() ? Trace.NOBODY : root,
                        root == costs.network() ? "the network" : job.nameAndPlace(root),
                        Math.round(costs.direct[root]),
                        Math.round(costs.indirect[root]),
                        onPath[root],
                        root == costs.network() ? 0 : job.totals().own[root]))
                .toList();
    }
}
