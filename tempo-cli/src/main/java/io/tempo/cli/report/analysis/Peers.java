package io.tempo.cli.report.analysis;

import io.tempo.cli.report.graph.Buckets;
import io.tempo.cli.report.graph.Events;
import io.tempo.cli.report.trace.JobEvent;
import io.tempo.cli.report.trace.Trace;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Two or more chares that should take equally long.
 *
 * @param members with the slowest last
 */
record Peers(Basis basis, List<Member> members) {
    /** What makes them peers, and what is compared. */
    enum Basis {
        /** They are a collection or a keyed array, and compared by their own time in the whole job. */
        COLLECTION,

        /** They are the job's single chares, and compared in the same way. */
        SINGLES,

        /** They are the workers of a farm, and compared by their time for one task. */
        TASKS
    }

    record Member(int chare, double nanos) {}

    static List<Peers> allIn(Events events, Totals totals, List<Farm> farms) {
        List<Trace.Chare> chares = events.trace.chares();
        BitSet workers = new BitSet();
        farms.stream()
                .filter(Farm::hasUnequalShares)
                .forEach(farm -> farm.workers().forEach(worker -> workers.set(worker.chare())));
        IntStream running = IntStream.range(0, chares.size())
                .filter(chare ->
                        totals.home[chare] != Events.NONE && !chares.get(chare).isHosted())
                .filter(chare -> !workers.get(chare));
        Buckets groups =
                Buckets.of(chares.size(), running, chare -> chares.get(chare).group());
        List<Peers> all = new ArrayList<>();
        List<Member> singles = new ArrayList<>();
        for (int group = 0; group < groups.keys(); group++) {
            int[] ofGroup = groups.stream(group).toArray();
            long sinceNanos = wholeSince(events, ofGroup);
            List<Member> members = IntStream.of(ofGroup)
                    .mapToObj(chare -> new Member(chare, (double) ownSince(events, chare, sinceNanos)))
                    .toList();
            if (members.size() > 1) {
                all.add(of(Basis.COLLECTION, members));
            } else {
                singles.addAll(members);
            }
        }
        if (singles.size() > 1) {
            all.add(of(Basis.SINGLES, singles));
        }
        farms.stream()
                .filter(farm -> farm.dispatcher() != Events.NONE)
                .forEach(farm -> all.add(of(
                        Basis.TASKS,
                        farm.workers().stream()
                                .map(worker -> new Member(worker.chare(), worker.taskNanos()))
                                .toList())));
        return all;
    }

    /**
     * Returns the time from which the trace has the events of all these members. Those of a lost node appear only after the
     * recovery, and beside them the others would seem slow.
     */
    private static long wholeSince(Events events, int[] members) {
        if (members.length < 2 || events.trace.header().lostNodes().isEmpty()) {
            return 0;
        }
        long lastSeenNanos = IntStream.of(members)
                .mapToLong(chare -> events.start[events.firstOf(chare)])
                .max()
                .orElseThrow();
        if (events.trace.chares().get(members[0]).kind() != Trace.Kind.ELEMENT) {
            return lastSeenNanos;
        }
        // New elements may appear at any time.
        return events.trace.jobEvents().stream()
                .filter(event -> event.kind() == JobEvent.Kind.LOSS && event.startNanos() < lastSeenNanos)
                .mapToLong(JobEvent::startNanos)
                .max()
                .orElse(0);
    }

    private static long ownSince(Events events, int chare, long sinceNanos) {
        return IntStream.range(events.firstOf(chare), events.limitOf(chare))
                .filter(event -> events.end[event] >= sinceNanos)
                .mapToLong(events::own)
                .sum();
    }

    private static Peers of(Basis basis, List<Member> members) {
        return new Peers(
                basis,
                members.stream()
                        .sorted(Comparator.comparingDouble(Member::nanos))
                        .toList());
    }

    /** Returns the time that a slow member would take if it were like the others. */
    double usualNanos() {
        return members.get((members.size() - 2) / 2).nanos;
    }
}
