package io.tempo.internal.chare;

import io.tempo.internal.address.Cohort;
import io.tempo.internal.address.Id;
import io.tempo.internal.diagnosis.Picture;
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

/** Draws the picture of what one node's chares are doing. */
final class Survey {
    /** Taking a stack is slow. Past this many, a chare counts as being at the same line as the last one like it. */
    private static final int MAX_STACKS = 2000;

    private static final int MESSAGES_LOOKED_AT = 1000;
    private static final int MESSAGES_SHOWN = 2;
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Picture picture = new Picture();
    private final Map<List<Object>, Picture.Group> lastAlike = new HashMap<>();
    private final Set<Meeting> meetings = new HashSet<>();
    private int stacks;

    private Survey() {}

    /** Blocks for the picture of the live job. Any thread may call it. */
    static String status(Node node) {
        if (node.shutdown.hasBegun()) {
            return "The job is closed.";
        }
        Picture picture = new Steadfast(node)
                .awaitThroughInterrupts(ofJob(node), "for the job's status", node.deadlineAfter(PATIENCE));
        return picture == null ? "Not every node answered within " + PATIENCE.toSeconds() + " s." : picture.asStatus();
    }

    static Signal<Picture> ofJob(Node node) {
        return node.peers.askAll(node.peers.allNodes(), new Draw(null)).map(Picture::merge);
    }

    /** Draws only some chares. */
    static Signal<Picture> of(Node node, Map<Integer, List<Cohort>> cohortsByNode) {
        return Signal.all(cohortsByNode.entrySet().stream()
                        .map(entry -> node.peers.ask(entry.getKey(), new Draw(entry.getValue())))
                        .toList())
                .map(Picture::merge);
    }

    /** It draws all chares if {@code cohorts} is null. */
    private record Draw(@Nullable List<Cohort> cohorts) implements Question<Picture> {
        @Override
        public Signal<Picture> answerOn(Node node) {
            Signal<Picture> drawn = new Signal<>();
            node.scheduler
                    .newBackgroundStrand("survey", () -> drawn.fire(new Survey().draw(node, cohorts)))
                    .start();
            return drawn;
        }

        @Override
        public Picture answerOfLostNode() {
            return new Picture();
        }
    }

    private Picture draw(Node node, @Nullable List<Cohort> cohorts) {
        node.pinning.explanation().ifPresent(picture::note);
        Map<Id, Cohort> chosen = new HashMap<>();
        Objects.requireNonNullElse(cohorts, List.<Cohort>of()).forEach(cohort -> chosen.put(cohort.id(), cohort));
        Stream<Branch> branches = cohorts == null
                ? node.directory.branches().stream()
                : chosen.keySet().stream().map(node.directory::find).filter(Objects::nonNull);
        branches.sorted(Comparator.comparingInt((Branch branch) -> branch.id.creator())
                        .thenComparingLong(branch -> branch.id.counter()))
                .forEach(branch -> {
                    branch.forEachLive(chosen.getOrDefault(branch.id, new Cohort(branch.id, null)), this::add);
                    Venue venue = branch.venueIfAny();
                    if (venue != null) {
                        meetings.addAll(venue.waitedAt());
                        venue.busyDeputies().forEach(deputy -> noteIfMeeting(deputy.waiting()));
                    }
                });
        meetings.forEach(meeting -> picture.attend(callOf(meeting), meeting.attendance()));
        return picture;
    }

    private void noteIfMeeting(@Nullable Wait wait) {
        Meeting meeting = WaitScan.meetingOf(wait);
        if (meeting != null) {
            meetings.add(meeting);
        }
    }

    private static Picture.Gathering callOf(Meeting meeting) {
        return new Picture.Gathering(
                meeting.team.collection, meeting.number, meeting.call().needsAll());
    }

    private void add(Cell cell) {
        Strand strand = Sentry.strandOf(cell);
        Wait parkedFor = strand.waiting();
        Wait wait = parkedFor instanceof Reception.InCollective leading ? leading.call() : parkedFor;
        Object owner = cell.branch.collection != null ? cell.branch.id : cell.branch.id.kind();
        boolean hasMail = wait != null && cell.mailbox.unreadBytes() > 0;
        Object kind = wait == null
                ? ""
                : wait instanceof Reception reception
                        ? reception.patterns().names()
                        : wait instanceof Meeting ? wait : wait.getClass();
        List<Object> likeness = List.of(owner, kind, hasMail);
        Picture.Group group = lastAlike.get(likeness);
        if (group != null && stacks >= MAX_STACKS) {
            group.add(cell.ref, wait instanceof Meeting);
            return;
        }
        noteIfMeeting(wait);
        boolean isLookedAt = stacks++ < 2 * MAX_STACKS && (wait != null || cell.hosting == null);
        Picture.Sighting sighting = new Picture.Sighting(
                cell.ref,
                cell.branch.collection == null ? 1 : cell.branch.collection.size(),
                isLookedAt ? Picture.placeIn(strand.stack()) : "",
                wait == null ? null : wait.describe(),
                kind instanceof Class<?> type
                        ? type.getName().replaceAll("/.*", "")
                        : kind instanceof String names ? names : "",
                wait instanceof Meeting meeting ? callOf(meeting) : null,
                hasMail ? mailOf(cell, wait) : "");
        lastAlike.put(likeness, picture.add(sighting));
    }

    /** Describes the messages that come nearest to what the chare waits for. */
    private static String mailOf(Cell cell, @Nullable Wait wait) {
        List<Envelope> unread = cell.mailbox.glance(MESSAGES_LOOKED_AT);
        Function<Envelope, @Nullable String> question = envelope ->
                wait instanceof Reception reception ? reception.patterns().nearMiss(envelope) : null;
        List<Envelope> shown = unread.stream()
                .sorted(Comparator.comparing(envelope -> question.apply(envelope) == null))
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
        String asked = question.apply(shown.getFirst());
        return shown.stream()
                .map(envelope -> envelope.tag() + " from " + envelope.source())
                .collect(Collectors.joining(
                        ", ", "Its mailbox holds ", more + "." + (asked == null ? "" : " " + asked)));
    }
}
