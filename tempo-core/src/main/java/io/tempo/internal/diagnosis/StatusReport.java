package io.tempo.internal.diagnosis;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.address.CollectionRef;
import io.tempo.internal.address.Id;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the chares of a node or a job are doing, with similar chares grouped. It can be sent to another node. */
public final class StatusReport {
    private static final int GROUPS_SHOWN = 20;
    private static final int GROUPS_KEPT = 1000;

    private final Map<List<String>, Group> groups = new LinkedHashMap<>();
    private final Map<CollectiveCallId, BitSet> attendance = new HashMap<>();
    private final List<String> notes = new ArrayList<>();

    /**
     * One collective call.
     *
     * @param needsAll whether no member can leave the call until all have entered it
     */
    public record CollectiveCallId(CollectionRef team, long number, boolean needsAll) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof CollectiveCallId call && team.equals(call.team) && number == call.number;
        }

        @Override
        public int hashCode() {
            return team.hashCode() * 31 + Long.hashCode(number);
        }
    }

    /**
     * What one chare is doing.
     *
     * @param siblings the size of its collection
     * @param place its line in the program, or empty
     * @param waiting the rest of a sentence that starts "It waits", or null if the chare is running
     * @param kind a key that is equal for waits that should be grouped
     * @param mailboxNote a sentence about its mailbox, or empty
     */
    public record ChareStatus(
            ChareRef chare,
            int siblings,
            String place,
            @Nullable String waiting,
            String kind,
            @Nullable CollectiveCallId call,
            String mailboxNote) {}

    /**
     * Chares of one collection, or single chares, that do the same thing at the same line. The report describes the
     * first.
     */
    public static final class Group {
        private final ChareStatus first;
        private final ChareNames chares = new ChareNames();
        private boolean isUniform = true;

        private Group(ChareStatus first) {
            this.first = first;
        }

        /** {@code isSame} says that the chare's wait has the same description as that of the first. */
        public void add(ChareRef chare, boolean isSame) {
            chares.add(chare);
            isUniform &= isSame;
        }
    }

    /** Returns the innermost line of the program in a stack, or an empty text. */
    public static String placeIn(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .filter(frame -> !frame.getClassName()
                        .matches("(java|jdk|sun|io\\.tempo\\.(internal|spi|simulator))\\..*|io\\.tempo\\.[^.]*"))
                .findFirst()
                .map(frame -> Objects.requireNonNullElse(frame.getFileName(), frame.getClassName())
                        + (frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : ""))
                .orElse("");
    }

    public Group add(ChareStatus status) {
        Group group = groupFor(status);
        group.add(status.chare, Objects.equals(status.waiting, group.first.waiting));
        return group;
    }

    private Group groupFor(ChareStatus status) {
        Id id = status.chare.id();
        List<String> key = List.of(
                id.kind().isCollection()
                        ? id.creator() + "." + id.counter()
                        : id.kind().name(),
                status.place,
                status.call == null ? status.kind : status.call.team.context() + " " + status.waiting,
                (status.waiting == null) + " " + status.mailboxNote.isEmpty());
        return groups.size() < GROUPS_KEPT
                ? groups.computeIfAbsent(key, unused -> new Group(status))
                : Objects.requireNonNullElseGet(groups.get(key), () -> unlisted(status));
    }

    private Group unlisted(ChareStatus status) {
        ChareStatus any = new ChareStatus(status.chare, 0, "", status.waiting == null ? null : "", "", null, "");
        return groups.computeIfAbsent(List.of("unlisted", "" + (status.waiting == null)), unused -> new Group(any));
    }

    /** Notes which members, by their indices in the team, have entered a call. */
    public void noteEntered(CollectiveCallId call, BitSet present) {
        attendance.computeIfAbsent(call, unused -> new BitSet()).or(present);
    }

    /** Adds a remark about a whole node, which comes before the chares. */
    public void note(String remark) {
        notes.add(remark);
    }

    public static StatusReport merge(List<StatusReport> reports) {
        StatusReport whole = new StatusReport();
        for (StatusReport report : reports) {
            report.groups.forEach((key, group) -> whole.groups.merge(key, group, (known, more) -> {
                known.chares.addAll(more.chares);
                known.isUniform &= more.isUniform && Objects.equals(known.first.waiting, more.first.waiting);
                return known;
            }));
            report.attendance.forEach(whole::noteEntered);
            whole.notes.addAll(report.notes);
        }
        return whole;
    }

    public String asDeadlock() {
        List<Group> others = groups.values().stream()
                .filter(group -> group.first.chare.id().kind() != Id.Kind.MAIN)
                .toList();
        long count = others.stream().mapToLong(group -> group.chares.count()).sum();
        List<Id> ids =
                others.stream().map(group -> group.first.chare.id()).distinct().toList();
        String headline;
        if (count == 0) {
            headline = "the main chare is waiting, and no other chare is left.";
        } else if (ids.size() == 1 && count > 1 && count == others.getFirst().first.siblings) {
            Id id = ids.getFirst();
            String name = id.name().isEmpty()
                    ? id.toString()
                    : id.kind().name().toLowerCase(Locale.ROOT) + " \"" + id.name() + "\"";
            headline = "all " + count + " members of " + name + " are waiting.";
        } else {
            headline = "all " + (count + 1) + " live chares are waiting.";
        }
        return "Deadlock: " + headline + details();
    }

    /** Words this report as a cycle of waits, in a job whose other chares still run. */
    public String asCycle() {
        return "Deadlock: these chares wait in a cycle or for one, and no running chare can release them." + details();
    }

    public String asStatus() {
        long all = groups.values().stream()
                .mapToLong(group -> group.chares.count())
                .sum();
        long running = groups.values().stream()
                .filter(group -> group.first.waiting == null)
                .mapToLong(group -> group.chares.count())
                .sum();
        return "Live chares: " + all + ", of which " + running + " running and " + (all - running) + " waiting."
                + details();
    }

    /** Lists the unusual groups first, since they are the likely cause, and the main chare last. */
    private String details() {
        List<Group> sorted = groups.values().stream()
                .sorted(Comparator.comparing(
                                (Group group) -> group.first.chare.id().kind() == Id.Kind.MAIN)
                        .thenComparing(group -> group.first.siblings == 0)
                        .thenComparing(group -> group.first.mailboxNote.isEmpty())
                        .thenComparingLong(group -> group.chares.count()))
                .toList();
        StringBuilder text = new StringBuilder();
        notes.forEach(note -> text.append("\n  ").append(note));
        long left = 0;
        for (int at = 0; at < sorted.size(); at++) {
            Group group = sorted.get(at);
            if ((at < GROUPS_SHOWN && group.first.siblings > 0)
                    || group.first.chare.id().kind() == Id.Kind.MAIN) {
                text.append("\n  ").append(sentence(group));
            } else {
                left += group.chares.count();
            }
        }
        return left == 0 ? text.toString() : text + "\n  " + left + " more chares are not listed.";
    }

    private String sentence(Group group) {
        ChareStatus first = group.first;
        boolean isOne = group.chares.count() == 1;
        String start = group.chares
                + (first.waiting == null ? " run" : " wait")
                + (isOne ? "s" : "")
                + (first.place.isEmpty() ? "" : " at " + first.place);
        if (first.waiting == null) {
            return start + ".";
        }
        String wait = (group.isUniform ? " " : "; " + first.chare + ", for one, ") + first.waiting
                + describeAbsent(first.call) + ".";
        String mailboxNote =
                isOne ? first.mailboxNote : first.mailboxNote.replace("Its mailbox", "The mailbox of " + first.chare);
        return start + wait + (mailboxNote.isEmpty() ? "" : "\n          " + mailboxNote);
    }

    private String describeAbsent(@Nullable CollectiveCallId call) {
        if (call == null) {
            return "";
        }
        BitSet present = attendance.getOrDefault(call, new BitSet());
        ChareNames absent = new ChareNames();
        for (int index = present.nextClearBit(0); index < call.team.size(); index = present.nextClearBit(index + 1)) {
            absent.add(call.team.at(index));
        }
        String team = call.team.context() == ChareRef.OWN_CONTEXT ? "" : " of a split";
        if (absent.count() == 0) {
            return team;
        }
        boolean isOne = absent.count() == 1;
        return team + ", which " + absent
                + (call.needsAll ? (isOne ? " has" : " have") + " not entered" : (isOne ? " is" : " are") + " not in");
    }
}
