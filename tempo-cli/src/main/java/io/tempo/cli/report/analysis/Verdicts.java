package io.tempo.cli.report.analysis;

import io.tempo.cli.report.graph.Scenario;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Chooses the verdict. A suspect must stand out from its peers, and a replay of the job without it must be shorter. Of the
 * suspects that pass both tests, the one that costs most is named.
 */
final class Verdicts {
    // The shares of the run that a cause must cost.
    private static final double LEAST_SHARE = 0.02;
    private static final double LEAST_SHARE_IN_REAL_JOB = 0.05;
    private static final double LEAST_SHARE_OF_UNEVEN_LOAD = 0.1;
    private static final double LEAST_SHARE_OF_WHOLE_NETWORK = 0.25;
    private static final double LEAST_SHARE_FOR_A_HINT = 0.2;

    /** A later suspect is named only if it explains this much more. A slow node comes before its chares, which are all slow. */
    private static final double MARGIN = 1.25;

    /** A general cause includes the particular ones, and is named only if it explains this much more. */
    private static final double MARGIN_OF_GENERAL_CAUSE = 2.5;

    private Verdicts() {}

    /** {@code computingOnPathNanos} is the computing of all chares on the critical path. */
    static Verdict of(Job job, long computingOnPathNanos) {
        SlowChares slowChares = new SlowChares(job);
        Map<Boolean, List<Verdict>> onChares = slowChares.verdicts().stream()
                .collect(Collectors.partitioningBy(verdict ->
                        slowChares.standsOutOnItsNode(verdict.chares().getFirst())));
        List<Verdict> particular = new ArrayList<>(onChares.getOrDefault(true, List.of()));
        SlowNodes.find(job).ifPresent(particular::add);
        particular.addAll(onChares.getOrDefault(false, List.of()));
        SlowLinks.find(job).ifPresent(particular::add);
        UnevenLoad.ofNodes(job, slowChares)
                .filter(verdict -> costs(job, verdict, LEAST_SHARE_OF_UNEVEN_LOAD))
                .ifPresent(particular::add);
        Optional<Verdict> best = particular.stream()
                .filter(verdict ->
                        costs(job, verdict, job.trace().header().simulated() ? LEAST_SHARE : LEAST_SHARE_IN_REAL_JOB))
                .reduce((earlier, later) -> prefer(earlier, later, MARGIN));
        List<Verdict> general = new ArrayList<>();
        UnevenLoad.ofMembers(job)
                .filter(verdict -> costs(job, verdict, LEAST_SHARE_OF_UNEVEN_LOAD))
                .ifPresent(general::add);
        Optional.of(wholeNetwork(job))
                .filter(verdict -> costs(job, verdict, LEAST_SHARE_OF_WHOLE_NETWORK))
                .ifPresent(general::add);
        return general.stream()
                .reduce((earlier, later) -> prefer(earlier, later, 1))
                .map(broad -> best.map(narrow -> prefer(narrow, broad, MARGIN_OF_GENERAL_CAUSE))
                        .orElse(broad))
                .or(() -> best)
                .orElseGet(() -> nobody(job, computingOnPathNanos));
    }

    private static boolean costs(Job job, Verdict verdict, double leastShare) {
        return job.shareOfRun(verdict.savedNanos()) >= leastShare;
    }

    private static Verdict prefer(Verdict first, Verdict second, double margin) {
        return (double) second.savedNanos() > margin * (double) first.savedNanos() ? second : first;
    }

    private static Verdict wholeNetwork(Job job) {
        long replayedNanos = job.replay().savingOf(new Scenario() {
            @Override
            public long network(int wait, long nanos) {
                return 0;
            }
        });
        long savedNanos = job.withFarms(
                replayedNanos,
                farm -> farm.savingIfLikeOthers(
                        job.totals(), chare -> farm.isReachedOver(job.totals(), chare, List.of())));
        String text =
                "No straggler stands out, but the job waits for the network. If messages between nodes took no time, "
                        + job.shorter(savedNanos)
                        + (areHostsOverloaded(job) ? " The hosts were short of cores, which slows messages too." : "");
        return new Verdict(Verdict.Kind.NETWORK, text, List.of(), List.of(), savedNanos);
    }

    /** A trace does not show how long the threads that carry messages were preempted, but it was as for the chares. */
    private static boolean areHostsOverloaded(Job job) {
        long preemptedNanos = Arrays.stream(job.totals().preempted).sum();
        return (double) preemptedNanos
                > LEAST_SHARE_FOR_A_HINT
                        * (double) Arrays.stream(job.totals().own).sum();
    }

    /** Members that follow each other at one position count as one chare. */
    private static long mostWorkIn(Job job) {
        long[] own = job.totals().own;
        Map<Position, Long> byPosition = new HashMap<>();
        for (Peers peers : job.peers()) {
            for (Peers.Member member : peers.members()) {
                Position.of(job.trace(), peers, member.chare())
                        .ifPresent(position -> byPosition.merge(position, own[member.chare()], Long::sum));
            }
        }
        return byPosition.values().stream().reduce(Arrays.stream(own).max().orElse(0), Math::max);
    }

    private static Verdict nobody(Job job, long computingOnPathNanos) {
        long savedNanos = job.replay().savingOf(new Scenario() {
            @Override
            public boolean hasCoreForEachChare() {
                return true;
            }
        });
        long busiestNanos = mostWorkIn(job);
        String hint = "";
        if (job.shareOfRun(savedNanos) >= LEAST_SHARE_FOR_A_HINT) {
            hint = " Chares waited for cores: with a core for each, " + job.shorter(savedNanos);
        } else if (job.shareOfRun(computingOnPathNanos - busiestNanos) >= LEAST_SHARE_FOR_A_HINT) {
            hint = " Chares waited for each other in turn: none worked for more than " + Words.duration(busiestNanos)
                    + ", but the critical path holds " + Words.duration(computingOnPathNanos) + " of their computing.";
        }
        return new Verdict(Verdict.Kind.NONE, "No straggler stands out." + hint, List.of(), List.of(), 0);
    }
}
