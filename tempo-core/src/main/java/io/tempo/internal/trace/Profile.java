package io.tempo.internal.trace;

import io.tempo.internal.address.ChareRef;
import io.tempo.internal.trace.Recording.ActivityTotals;
import io.tempo.internal.trace.Recording.ChareTotals;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Puts the totals of all nodes into two tables: where the time went, and whom the others waited for. */
public final class Profile {
    private static final int ACTIVITIES_SHOWN = 30;
    private static final int CHARES_SHOWN = 5;
    private static final int LONGEST_NAME = 28;

    private Profile() {}

    public static String of(List<Recording> byNode) {
        Map<Activity, ActivityTotals> activities = new LinkedHashMap<>();
        Map<ChareRef, ChareTotals> chares = new LinkedHashMap<>();
        for (Recording recording : byNode) {
            for (ActivityTotals part : recording.activities()) {
                activities
                        .computeIfAbsent(part.activity, activity -> new ActivityTotals(0, activity))
                        .add(part);
            }
            for (ChareTotals part : recording.chares()) {
                ChareTotals sum = chares.computeIfAbsent(part.chare, chare -> new ChareTotals(0, chare));
                sum.waitedNanos += part.waitedNanos;
                sum.awaitedNanos += part.awaitedNanos;
            }
        }
        activities.remove(Activity.RUN);
        return "Profile. Times are in milliseconds, summed over all chares.\n" + activities(activities.values())
                + stragglers(chares.values());
    }

    private static String activities(Collection<ActivityTotals> activities) {
        String columns = "  %-18s %-28s %12s %16s %14s%n";
        StringBuilder table = new StringBuilder(columns.formatted("operation", "tag", "calls", "bytes", "waiting"));
        activities.stream()
                .sorted(Comparator.comparingLong((ActivityTotals totals) -> -totals.nanos)
                        .thenComparingLong(totals -> -totals.bytes))
                .limit(ACTIVITIES_SHOWN)
                .forEach(totals -> table.append(columns.formatted(
                        totals.activity.operation(),
                        printable(Objects.requireNonNullElse(totals.activity.tag(), "")),
                        totals.calls,
                        totals.bytes,
                        millis(totals.nanos))));
        return activities.size() <= ACTIVITIES_SHOWN
                ? table.toString()
                : table + "  and " + (activities.size() - ACTIVITIES_SHOWN) + " more, which waited less\n";
    }

    /**
     * Lists the chares that were waited for most. A chare may be late only because it waited too, so its own waiting is
     * subtracted.
     */
    private static String stragglers(Collection<ChareTotals> chares) {
        List<ChareTotals> worst = chares.stream()
                .filter(totals -> totals.awaitedNanos > totals.waitedNanos)
                .sorted(Comparator.comparingLong(totals -> totals.waitedNanos - totals.awaitedNanos))
                .limit(CHARES_SHOWN)
                .toList();
        if (worst.isEmpty()) {
            return "No chare kept the others waiting.\n";
        }
        String columns = "  %-28s %22s %22s%n";
        StringBuilder table = new StringBuilder(
                "Most waited for:\n" + columns.formatted("chare", "others waited for it", "it waited for others"));
        worst.forEach(totals -> table.append(columns.formatted(
                printable(totals.chare.toString()), millis(totals.awaitedNanos), millis(totals.waitedNanos))));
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
