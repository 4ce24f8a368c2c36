package io.tempo.cli.report.analysis;

import io.tempo.cli.report.graph.Events;
import io.tempo.cli.report.graph.Scenario;
import io.tempo.cli.report.trace.Trace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Finds the few chares that take much longer than their peers, and what each of them cost. */
final class SlowChares {
    /** Chares stand out if they take this much longer than the slowest of the others. */
    private static final double CLEAR_GAP = 0.25;

    /** This gap is enough if the others are much closer to each other. */
    private static final double SMALL_GAP = 0.15;

    private static final int GAPS_PER_SPREAD = 3;

    /** Some work of the main chare is normal, so it is named only if that is this share of the run. */
    private static final double LEAST_SHARE_OF_MAIN = 0.2;

    private static final String NOTE_ON_MAIN =
            " Its work includes any time in which it was blocked outside Tempo, as for a future or another thread.";

    private static final int MOST_REPLAYED = 3;

    private record Suspect(int chare, double nanos, double usualNanos, boolean isByTask) {
        double shareNeeded() {
            return usualNanos / nanos;
        }
    }

    private final Job job;

    /** Each list holds chares that stand out together, so that each may hide the others. */
    private final List<List<Suspect>> sets = new ArrayList<>();

    private final Map<Position, List<Suspect>> byPosition = new LinkedHashMap<>();
    private final Map<Integer, Double> sharesNeeded = new HashMap<>();

    SlowChares(Job job) {
        this.job = job;
        job.peers().forEach(this::addOutliers);
        addRecurring();
        addCharesWithoutPeers();
        sets.forEach(set -> set.forEach(slow -> sharesNeeded.merge(slow.chare, slow.shareNeeded(), Math::min)));
    }

    /** Returns the share of its own time that a chare would need if it did not stand out. */
    double shareNeededBy(int chare) {
        return sharesNeeded.getOrDefault(chare, 1.0);
    }

    /** Takes those above the widest gap in the slowest quarter. */
    private void addOutliers(Peers peers) {
        List<Peers.Member> members = peers.members();
        boolean isByTask = peers.basis() == Peers.Basis.TASKS;
        int cut = members.size();
        double widest = 0;
        for (int at = members.size() - Math.max(1, members.size() / 4); at < members.size(); at++) {
            double below = members.get(at - 1).nanos();
            double gap = members.get(at).nanos() - below;
            boolean isClear = gap > (isByTask ? Farm.CLEAR_GAP : CLEAR_GAP) * below
                    || (!isByTask && gap > SMALL_GAP * below && gap > GAPS_PER_SPREAD * (below - peers.usualNanos()));
            if (isClear && gap > widest) {
                widest = gap;
                cut = at;
            }
        }
        if (cut < members.size()) {
            sets.add(members.subList(cut, members.size()).reversed().stream()
                    .map(member -> new Suspect(member.chare(), member.nanos(), peers.usualNanos(), isByTask))
                    .toList());
            for (Suspect slow : sets.getLast()) {
                Position.of(job.trace(), peers, slow.chare)
                        .ifPresent(position -> byPosition
                                .computeIfAbsent(position, unseen -> new ArrayList<>())
                                .add(slow));
            }
        }
    }

    /** A member that is slow in each of many phases costs little in one. It must be slow in most, or it may be chance. */
    private void addRecurring() {
        Map<Integer, Long> collectionsBySize = job.peers().stream()
                .filter(peers -> peers.basis() == Peers.Basis.COLLECTION)
                .collect(Collectors.groupingBy(peers -> peers.members().size(), Collectors.counting()));
        Map<Integer, List<Suspect>> bySize = new TreeMap<>();
        byPosition.forEach((position, slow) -> {
            int size = position.collectionSize();
            if (slow.size() > 1 && 2L * slow.size() > collectionsBySize.getOrDefault(size, 0L)) {
                bySize.computeIfAbsent(size, unseen -> new ArrayList<>()).addAll(slow);
            }
        });
        for (List<Suspect> set : bySize.values()) {
            set.sort(Comparator.comparingDouble(slow -> slow.usualNanos - slow.nanos));
            sets.add(set);
        }
    }

    /** The main chare, and a job's only single chare, are compared with all others. */
    private void addCharesWithoutPeers() {
        List<Trace.Chare> chares = job.trace().chares();
        long[] own = job.totals().own;
        boolean[] hasPeers = new boolean[own.length];
        job.peers().forEach(peers -> peers.members().forEach(member -> hasPeers[member.chare()] = true));
        for (int each = 0; each < own.length; each++) {
            int chare = each;
            if (!hasPeers[chare] && own[chare] > 0) {
                int[] others = IntStream.range(0, own.length)
                        .filter(other -> other != chare && job.totals().home[other] != Events.NONE)
                        .filter(other -> chares.get(other).kind() != Trace.Kind.INBOX)
                        .filter(other -> !chares.get(other).isMain())
                        .toArray();
                double usualNanos = Medians.of(Arrays.stream(others).mapToDouble(other -> (double) own[other]));
                if (others.length > 0 && (double) own[chare] > (1 + CLEAR_GAP) * usualNanos) {
                    sets.add(List.of(new Suspect(chare, (double) own[chare], usualNanos, false)));
                }
            }
        }
    }

    /** A replay is costly, so only the suspects with the greatest delay costs and excess get one. */
    List<Verdict> verdicts() {
        return sets.stream()
                .sorted(Comparator.comparingDouble(
                        set -> -set.stream().mapToDouble(this::weightOf).sum()))
                .limit(MOST_REPLAYED)
                .map(this::judge)
                .filter(verdict -> !isMain(verdict.chares().getFirst())
                        || job.shareOfRun(verdict.savedNanos()) >= LEAST_SHARE_OF_MAIN)
                .toList();
    }

    /** Tells whether a chare is also much slower than its peers on its own node, so that the node cannot be the reason. */
    boolean standsOutOnItsNode(int chare) {
        Totals totals = job.totals();
        List<Trace.Chare> chares = job.trace().chares();
        double usualNanos = Medians.of(IntStream.range(0, chares.size())
                .filter(other -> totals.home[other] == totals.home[chare]
                        && chares.get(other).group() == chares.get(chare).group())
                .mapToDouble(other -> (double) totals.own[other]));
        return (double) totals.own[chare] > (1 + 2 * CLEAR_GAP) * usualNanos;
    }

    private String nameOf(int chare) {
        return job.trace().chares().get(chare).name();
    }

    private boolean isMain(int chare) {
        return job.trace().chares().get(chare).isMain();
    }

    private double weightOf(Suspect slow) {
        double excessNanos = (double) job.totals().own[slow.chare] * (1 - slow.shareNeeded());
        return excessNanos + job.costs().direct[slow.chare] + job.costs().indirect[slow.chare];
    }

    private Verdict judge(List<Suspect> set) {
        int worst = set.getFirst().chare;
        return isMain(worst)
                ? verdict(set, Math.min(savingOf(set), SerialTime.of(job.events(), worst)))
                : Verdict.onWorstOrAll(set, this::savingOf, this::verdict);
    }

    /** The longest stretches are cut first, so that a chare that was slow only once loses just that. */
    private long savingOf(List<Suspect> set) {
        Events events = job.events();
        long[] longest = new long[events.chares()];
        double[] shares = new double[events.chares()];
        Arrays.fill(longest, Long.MAX_VALUE);
        Arrays.fill(shares, 1);
        for (Suspect slow : set) {
            longest[slow.chare] = longestStretchAllowed(slow);
            shares[slow.chare] = slow.shareNeeded();
        }
        long replayedNanos = job.replay().savingOf(new Scenario() {
            @Override
            public long own(int event, long nanos) {
                return Math.min(nanos, longest[events.chareOf(event)]);
            }

            @Override
            public long preempted(int event, long nanos) {
                return Math.round((double) nanos * shares[events.chareOf(event)]);
            }
        });
        return job.withFarms(replayedNanos, farm -> farm.savingIfFaster(job.totals(), chare -> shares[chare]));
    }

    private long longestStretchAllowed(Suspect slow) {
        Events events = job.events();
        long[] stretches = IntStream.range(events.firstOf(slow.chare), events.limitOf(slow.chare))
                .mapToObj(event -> LongStream.of(events.computing[event], events.own(event) - events.computing[event]))
                .flatMapToLong(both -> both)
                .sorted()
                .toArray();
        long leftNanos = Math.round((double) job.totals().own[slow.chare] * slow.shareNeeded());
        for (int at = 0; at < stretches.length; at++) {
            long evenNanos = leftNanos / (stretches.length - at);
            if (stretches[at] > evenNanos) {
                return evenNanos;
            }
            leftNanos -= stretches[at];
        }
        return Long.MAX_VALUE;
    }

    private Verdict verdict(List<Suspect> set, long savedNanos) {
        Suspect worst = set.getFirst();
        List<Integer> chares = set.stream().map(Suspect::chare).toList();
        List<String> others =
                chares.stream().map(this::nameOf).distinct().skip(1).toList();
        // The members of one position have one name, if the program gave all their collections the same.
        List<Suspect> sameName = set.stream()
                .filter(slow -> nameOf(slow.chare).equals(nameOf(worst.chare)))
                .toList();
        String text = "The worst straggler is " + job.nameAndPlace(worst.chare) + ": it worked for "
                + Words.duration(sameName.stream().mapToDouble(Suspect::nanos).sum())
                + (worst.isByTask ? " on each task" : "") + ", and a typical "
                + (isMain(worst.chare) ? "chare" : "peer") + " for "
                + Words.duration(
                        sameName.stream().mapToDouble(Suspect::usualNanos).sum()) + ". "
                + (others.isEmpty()
                        ? "Without that difference, "
                        : Words.list(others) + (others.size() == 1 ? " is" : " are")
                                + " slow too. Without these differences, ")
                + job.shorter(savedNanos)
                + (isMain(worst.chare) ? NOTE_ON_MAIN : "");
        return new Verdict(Verdict.Kind.CHARE, text, chares, job.nodesOf(worst.chare), savedNanos);
    }
}
