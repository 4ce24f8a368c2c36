package io.tempo.internal.chare;

import io.tempo.internal.address.Id;
import io.tempo.internal.address.LocalMembers;
import io.tempo.internal.diagnosis.StatusReport;
import io.tempo.internal.mailbox.Envelope;
import io.tempo.spi.Strand;
import io.tempo.spi.Wait;
import java.time.Duration;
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

/** Draws the status report of what one node's chares are doing. */
final class StatusCollector {
    /** Taking a stack is slow. Past this many, a chare counts as being at the same line as the last one like it. */
    private static final int MAX_STACKS = 2000;

    private static final int MESSAGES_LOOKED_AT = 1000;
    private static final int MESSAGES_SHOWN = 2;
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final StatusReport statusReport = new StatusReport();
    private final Map<List<Object>, StatusReport.Group> lastAlike = new HashMap<>();
    private final Set<Rendezvous> calls = new HashSet<>();
    private int stacks;

    private StatusCollector() {}

    /** Blocks for the status report of the live job. Any thread may call it. */
    static String status(Node node) {
        if (node.shutdown.hasBegun()) {
            return "The job is closed.";
        }
        StatusReport statusReport = new UninterruptibleWaiter(node)
                .awaitThroughInterrupts(ofJob(node), "for the job's status", node.deadlineAfter(PATIENCE));
        return statusReport == null
                ? "Not every node answered within " + PATIENCE.toSeconds() + " s."
                : statusReport.asStatus();
    }

    static Signal<StatusReport> ofJob(Node node) {
        return node.peers.askAll(node.peers.allNodes(), new Draw(null)).map(StatusReport::merge);
    }

    /** Draws only some chares. */
    static Signal<StatusReport> of(Node node, Map<Integer, List<LocalMembers>> memberGroupsByNode) {
        return Signal.all(memberGroupsByNode.entrySet().stream()
                        .map(entry -> node.peers.ask(entry.getKey(), new Draw(entry.getValue())))
                        .toList())
                .map(StatusReport::merge);
    }

    /** It draws all chares if {@code memberGroups} is null. */
    private record Draw(@Nullable List<LocalMembers> memberGroups) implements Request<StatusReport> {
        @Override
        public Signal<StatusReport> answerOn(Node node) {
            Signal<StatusReport> drawn = new Signal<>();
            node.scheduler
                    .newBackgroundStrand("survey", () -> drawn.fire(new StatusCollector().draw(node, memberGroups)))
                    .start();
            return drawn;
        }

        @Override
        public StatusReport answerOfLostNode() {
            return new StatusReport();
        }
    }

    private StatusReport draw(Node node, @Nullable List<LocalMembers> memberGroups) {
        node.pinning.explanation().ifPresent(statusReport::note);
        Map<Id, LocalMembers> chosen = new HashMap<>();
        Objects.requireNonNullElse(memberGroups, List.<LocalMembers>of())
                .forEach(localMembers -> chosen.put(localMembers.id(), localMembers));
        Stream<ChareSet> sets = memberGroups == null
                ? node.directory.sets().stream()
                : chosen.keySet().stream().map(node.directory::find).filter(Objects::nonNull);
        sets.sorted(Comparator.comparingInt((ChareSet set) -> set.id.creator())
                        .thenComparingLong(set -> set.id.counter()))
                .forEach(set -> {
                    set.forEachLive(chosen.getOrDefault(set.id, new LocalMembers(set.id, null)), this::add);
                    CollectiveState collectives = set.collectivesIfAny();
                    if (collectives != null) {
                        calls.addAll(collectives.waitedAt());
                        collectives.busyWorkers().forEach(worker -> noteIfRendezvous(worker.waiting()));
                    }
                });
        calls.forEach(rendezvous -> statusReport.attend(callOf(rendezvous), rendezvous.attendance()));
        return statusReport;
    }

    private void noteIfRendezvous(@Nullable Wait wait) {
        Rendezvous rendezvous = WaitScan.rendezvousOf(wait);
        if (rendezvous != null) {
            calls.add(rendezvous);
        }
    }

    private static StatusReport.CollectiveCallId callOf(Rendezvous rendezvous) {
        return new StatusReport.CollectiveCallId(
                rendezvous.team.collection, rendezvous.number, rendezvous.call().needsAll());
    }

    private void add(LocalChare chare) {
        Strand strand = DeadlockDetector.strandOf(chare);
        Wait parkedFor = strand.waiting();
        Wait wait = parkedFor instanceof PendingReceive.InCollective leading ? leading.call() : parkedFor;
        Object owner = chare.set.collection != null ? chare.set.id : chare.set.id.kind();
        boolean hasMail = wait != null && chare.mailbox.unreadBytes() > 0;
        Object kind = wait == null
                ? ""
                : wait instanceof PendingReceive pending
                        ? pending.patterns().names()
                        : wait instanceof Rendezvous ? wait : wait.getClass();
        List<Object> likeness = List.of(owner, kind, hasMail);
        StatusReport.Group group = lastAlike.get(likeness);
        if (group != null && stacks >= MAX_STACKS) {
            group.add(chare.ref, wait instanceof Rendezvous);
            return;
        }
        noteIfRendezvous(wait);
        boolean isLookedAt = stacks++ < 2 * MAX_STACKS && (wait != null || chare.driver == null);
        StatusReport.ChareStatus status = new StatusReport.ChareStatus(
                chare.ref,
                chare.set.collection == null ? 1 : chare.set.collection.size(),
                isLookedAt ? StatusReport.placeIn(strand.stack()) : "",
                wait == null ? null : wait.describe(),
                kind instanceof Class<?> type
                        ? type.getName().replaceAll("/.*", "")
                        : kind instanceof String names ? names : "",
                wait instanceof Rendezvous rendezvous ? callOf(rendezvous) : null,
                hasMail ? mailOf(chare, wait) : "");
        lastAlike.put(likeness, statusReport.add(status));
    }

    /** Describes the messages that come nearest to what the chare waits for. */
    private static String mailOf(LocalChare chare, @Nullable Wait wait) {
        List<Envelope> unread = chare.mailbox.glance(MESSAGES_LOOKED_AT);
        Function<Envelope, @Nullable String> request = envelope ->
                wait instanceof PendingReceive pending ? pending.patterns().nearMiss(envelope) : null;
        List<Envelope> shown = unread.stream()
                .sorted(Comparator.comparing(envelope -> request.apply(envelope) == null))
                .limit(MESSAGES_SHOWN)
                .toList();
        if (shown.isEmpty()) {
            return "";
        }
        String more = unread.size() == shown.size()
                ? ""
                : unread.size() == MESSAGES_LOOKED_AT
                        ? ", and many more"
                        : ", and " + (unread.size() - shown.size()) + " more";
        String asked = request.apply(shown.getFirst());
        return shown.stream()
                .map(envelope -> envelope.tag() + " from " + envelope.source())
                .collect(Collectors.joining(
                        ", ", "Its mailbox holds ", more + "." + (asked == null ? "" : " " + asked)));
    }
}
