package io.tempo.cli.report.analysis;

import java.util.List;
import java.util.Locale;

/** Puts figures and lists into a verdict's sentences. */
final class Words {
    private static final int MOST_LISTED = 4;

    private Words() {}

    static String duration(double nanos) {
        List<String> units = List.of("ns", "µs", "ms", "s");
        double value = nanos;
        int unit = 0;
        for (; value >= 999.5 && unit < units.size() - 1; unit++) {
            value /= 1000;
        }
        String pattern = unit == 0 || value >= 99.95 ? "%,.0f %s" : value >= 9.995 ? "%.1f %s" : "%.2f %s";
        return String.format(Locale.ROOT, pattern, value, units.get(unit));
    }

    static String duration(long nanos) {
        return duration((double) nanos);
    }

    static String times(double factor) {
        return String.format(Locale.ROOT, factor < 9.95 ? "%.1f times" : "%,.0f times", factor);
    }

    static String nodes(List<Integer> nodes) {
        return (nodes.size() == 1 ? "node " : "nodes ") + list(nodes);
    }

    static String list(List<?> items) {
        int listed = items.size() > MOST_LISTED ? MOST_LISTED - 1 : items.size() - 1;
        List<String> head = items.stream().limit(listed).map(String::valueOf).toList();
        String last = items.size() > MOST_LISTED ? (items.size() - listed) + " more" : String.valueOf(items.getLast());
        return head.isEmpty() ? last : String.join(", ", head) + " and " + last;
    }
}
