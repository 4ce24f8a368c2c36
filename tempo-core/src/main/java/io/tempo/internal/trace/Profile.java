package io.tempo.internal.trace;

import io.tempo.internal.trace.Recording.ActivityTotals;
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
        for (Recording recording : byNode) {
            for (ActivityTotals part : recording.activities()) {
                activities
                        .computeIfAbsent(part.activity, activity -> new ActivityTotals(0, activity))
                        .add(part);
            }
        }
        activities.remove(Activity.RUN);
        return "Profile. Times are in milliseconds, summed over all chares.\n" + activities(activities.values())
                + stragglers(RootCauses.of(byNode));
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

    private static String stragglers(List<RootCauses.Root> roots) {
        List<RootCauses.Root> worst = roots.subList(0, Math.min(roots.size(), CHARES_SHOWN));
        if (worst.isEmpty()) {
            return "No chare kept the others waiting.\n";
        }
        String columns = "  %-28s %22s %22s%n";
        StringBuilder table = new StringBuilder(
                "Most waited for:\n" + columns.formatted("chare", "others waited for it", "it waited for others"));
        worst.forEach(root -> table.append(columns.formatted(
                printable(root.chare().toString()), millis(root.causedNanos()), millis(root.waitedNanos()))));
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
