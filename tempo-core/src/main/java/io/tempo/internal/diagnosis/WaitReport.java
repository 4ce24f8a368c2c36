package io.tempo.internal.diagnosis;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The long waits of one node that depend on particular chares.
 *
 * @param timers the messages that the waiting chares have scheduled
 */
public record WaitReport(int node, List<Stall> stalls, Set<ScheduledSend> timers) {
    /** A message that a timer will send, even while its sender waits. */
    public record ScheduledSend(Subject.OneChare from, Subject.OneChare to, String tagName) {}

    public static WaitReport empty(int node) {
        return new WaitReport(node, List.of(), Set.of());
    }

    /** Returns the waits that lasted from this report to a later one of the same node. */
    public WaitReport unchangedIn(WaitReport later) {
        Set<Stall> before = new HashSet<>(stalls);
        Set<Stall> after = new HashSet<>(later.stalls);
        List<Stall> kept = new ArrayList<>();
        stalls.stream().filter(after::contains).forEach(kept::add);
        // A chare that is left out counts as running. A collective or a reply does not, so it gets a stall with no
        // need.
        Stream.concat(stalls.stream(), later.stalls.stream())
                .filter(stall -> !(stall.first() instanceof Subject.OneChare))
                .filter(stall -> !before.contains(stall) || !after.contains(stall))
                .forEach(stall -> kept.add(new Stall(stall.first(), null, 0)));
        Set<ScheduledSend> allTimers = new HashSet<>(timers);
        allTimers.addAll(later.timers);
        return new WaitReport(node, kept, allTimers);
    }
}
