package io.tempo.internal.monitor;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.chare.ChareSet;
import io.tempo.internal.chare.Directory;
import io.tempo.internal.chare.LocalChare;
import io.tempo.internal.diagnosis.StatusReport;
import io.tempo.internal.drain.DrainWait;
import io.tempo.internal.job.Workload;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.internal.messaging.PendingReceive;
import io.tempo.internal.team.CollectiveState;
import io.tempo.internal.team.RemoteWait;
import io.tempo.internal.team.Rendezvous;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes what the chares of one node are doing, for a status or a deadlock report. Each object serves one scan. */
final class StatusScan {
    /**
     * Taking a stack trace is slow. After this many, a chare is listed with the last one that has the same kind of
     * wait.
     */
    private static final int MAX_STACKS = 2000;

    private static final int MESSAGES_EXAMINED = 1000;
    private static final int MESSAGES_SHOWN = 2;

    private final StatusReport statusReport = new StatusReport();
    private final Map<List<Object>, StatusReport.Group> lastAlike = new HashMap<>();
    private final Set<Rendezvous> calls = new HashSet<>();
    private int stacks;

    /**
     * Describes the chosen chares, or all if {@code chosen} is null. An entry with no indices adds no chares, but only
     * the collective calls of its collection.
     */
    StatusReport scan(
            Directory directory, List<Workload> workloads, Pinning pinning, @Nullable List<LocalMembers> chosen) {
        pinning.explanation().ifPresent(statusReport::note);
        Map<Id, LocalMembers> byId = new HashMap<>();
        Objects.requireNonNullElse(chosen, List.<LocalMembers>of())
                .forEach(members -> byId.putIfAbsent(members.id(), members));
        Stream<ChareSet> sets = chosen == null
                ? directory.sets().stream()
                : byId.keySet().stream().map(directory::find).filter(Objects::nonNull);
        sets.sorted(Comparator.comparingInt((ChareSet set) -> set.id.creator())
                        .thenComparingLong(set -> set.id.counter()))
                .forEach(set -> {
                    set.forEachLive(byId.getOrDefault(set.id, new LocalMembers(set.id, null)), this::add);
                    if (set.collection != null) {
                        calls.addAll(CollectiveState.of(set).waitedAt());
                        (chosen == null ? set.busyStrands() : set.strands())
                                .forEach(strand -> noteIfRendezvous(strand.waiting()));
                    }
                });
        if (chosen == null) {
            workloads.forEach(workload -> workload.running().forEach(this::addRunning));
        }
        calls.forEach(rendezvous -> statusReport.noteEntered(callOf(rendezvous), rendezvous.arrivedMembers()));
        return statusReport;
    }

    private void addRunning(Workload.Running running) {
        String place =
                stacks++ < MAX_STACKS ? StatusReport.placeIn(running.strand().stack()) : "";
        statusReport.add(new StatusReport.ChareStatus(running.address(), 1, place, null, "", null, ""));
    }

    private void noteIfRendezvous(@Nullable Wait wait) {
        Rendezvous rendezvous = Rendezvous.of(wait);
        if (rendezvous != null) {
            calls.add(rendezvous);
        }
    }

    private static StatusReport.CollectiveCallId callOf(Rendezvous rendezvous) {
        return new StatusReport.CollectiveCallId(
                rendezvous.team.collection, rendezvous.number, rendezvous.call().needsAll());
    }

    private void add(LocalChare chare) {
        Strand strand = chare.currentWaiter().strand();
        Wait parkedFor = strand.waiting();
        Wait wait = parkedFor instanceof RemoteWait leading
                ? leading.call()
                : parkedFor instanceof DrainWait draining ? draining.call() : parkedFor;
        Object owner = chare.set.collection != null ? chare.set.id : chare.set.id.kind();
        boolean hasUnread = wait != null && chare.mailbox.unreadBytes() > 0;
        Object kind = wait == null
                ? ""
                : wait instanceof PendingReceive pending
                        ? pending.patterns().names()
                        : wait instanceof Rendezvous ? wait : wait.getClass();
        List<Object> groupKey = List.of(owner, kind, hasUnread);
        StatusReport.Group group = lastAlike.get(groupKey);
        if (group != null && stacks >= MAX_STACKS) {
            group.add(chare.ref, wait instanceof Rendezvous);
            return;
        }
        noteIfRendezvous(wait);
        boolean takesStack = stacks++ < 2 * MAX_STACKS && (wait != null || chare.driver == null);
        StatusReport.ChareStatus status = new StatusReport.ChareStatus(
                chare.ref,
                chare.set.collection == null ? 1 : chare.set.collection.size(),
                takesStack ? StatusReport.placeIn(strand.stack()) : "",
                wait == null ? null : wait.describe(),
                kind instanceof Class<?> type
                        ? type.getName().replaceAll("/.*", "")
                        : kind instanceof String names ? names : "",
                wait instanceof Rendezvous rendezvous ? callOf(rendezvous) : null,
                hasUnread ? describeUnread(chare, wait) : "");
        lastAlike.put(groupKey, statusReport.add(status));
    }

    /** Describes the unread messages that come nearest to what the chare waits for. */
    private static String describeUnread(LocalChare chare, @Nullable Wait wait) {
        List<Envelope> unread = chare.mailbox.unreadMessages(MESSAGES_EXAMINED);
        Function<Envelope, @Nullable String> hintFor = envelope ->
                wait instanceof PendingReceive pending ? pending.patterns().nearMiss(envelope) : null;
        List<Envelope> shown = unread.stream()
                .sorted(Comparator.comparing(envelope -> hintFor.apply(envelope) == null))
                .limit(MESSAGES_SHOWN)
                .toList();
        if (shown.isEmpty()) {
            return "";
        }
        String more = unread.size() == shown.size()
                ? ""
                : unread.size() == MESSAGES_EXAMINED
                        ? ", and many more"
                        : ", and " + (unread.size() - shown.size()) + " more";
        String hint = hintFor.apply(shown.getFirst());
        return shown.stream()
                .map(envelope -> envelope.tag() + " from " + envelope.source())
                .collect(Collectors.joining(", ", "Its mailbox holds ", more + "." + (hint == null ? "" : " " + hint)));
    }
}
