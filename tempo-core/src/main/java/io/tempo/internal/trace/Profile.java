package io.tempo.internal.trace;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.trace.Recording.Tally;
import io.tempo.internal.trace.Recording.Track;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Puts the sums of all nodes into two tables: where the time went, and whom the others waited for. */
public final class Profile {
    private static final int ACTIVITIES_SHOWN = 30;
    private static final int CHARES_SHOWN = 5;
    private static final int LONGEST_NAME = 28;

    private Profile() {}

    public static String of(List<Recording> byNode) {
        Map<Activity, Tally> tallies = new LinkedHashMap<>();
        Map<ChareRef, Track> tracks = new LinkedHashMap<>();
        for (Recording recording : byNode) {
            for (Tally part : recording.tallies()) {
                Tally sum = tallies.computeIfAbsent(part.activity, activity -> new Tally(0, activity));
                sum.calls += part.calls;
                sum.bytes += part.bytes;
                sum.nanos += part.nanos;
            }
            for (Track part : recording.tracks()) {
                Track sum = tracks.computeIfAbsent(part.chare, chare -> new Track(0, chare));
                sum.waitedNanos += part.waitedNanos;
                sum.awaitedNanos += part.awaitedNanos;
            }
        }
        tallies.remove(Activity.RUN);
        return "Profile. Times are in milliseconds, summed over all chares.\n" + activities(tallies.values())
                + stragglers(tracks.values());
    }

    private static String activities(Collection<Tally> tallies) {
        String columns = "  %-18s %-28s %12s %16s %14s%n";
        StringBuilder table = new StringBuilder(columns.formatted("operation", "tag", "calls", "bytes", "waiting"));
        tallies.stream()
                .sorted(Comparator.comparingLong((Tally tally) -> -tally.nanos)
                        .thenComparingLong(tally -> -tally.bytes))
                .limit(ACTIVITIES_SHOWN)
                .forEach(tally -> table.append(columns.formatted(
                        tally.activity.operation(),
                        printable(Objects.requireNonNullElse(tally.activity.tag(), "")),
                        tally.calls,
                        tally.bytes,
                        millis(tally.nanos))));
        return tallies.size() <= ACTIVITIES_SHOWN
                ? table.toString()
                : table + "  and " + (tallies.size() - ACTIVITIES_SHOWN) + " more, which waited less\n";
    }

    /** A chare that is late only because it waited too passes the blame on, so its own waiting is taken off. */
    private static String stragglers(Collection<Track> tracks) {
        List<Track> worst = tracks.stream()
                .filter(track -> track.awaitedNanos > track.waitedNanos)
                .sorted(Comparator.comparingLong(track -> track.waitedNanos - track.awaitedNanos))
                .limit(CHARES_SHOWN)
                .toList();
        if (worst.isEmpty()) {
            return "No chare kept the others waiting.\n";
        }
        String columns = "  %-28s %22s %22s%n";
        StringBuilder table = new StringBuilder(
                "Most waited for:\n" + columns.formatted("chare", "others waited for it", "it waited for others"));
        worst.forEach(track -> table.append(columns.formatted(
                printable(track.chare.toString()), millis(track.awaitedNanos), millis(track.waitedNanos))));
        return table.toString();
    }

    private static String millis(long nanos) {
        return String.format(Locale.ROOT, "%.3f", nanos / 1e6);
    }

    /** Keeps the end of a long name, where a member's index is. */
    private static String printable(String name) {
        String plain = name.replaceAll("\\p{Cc}", "?");
        return plain.length() <= LONGEST_NAME ? plain : "..." + plain.substring(plain.length() - LONGEST_NAME + 3);
    }
}
