package io.tempo.internal.trace.job;

import io.tempo.internal.address.Placement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Which members or elements one move has taken from where to where. Its size is bounded, however many have moved.
 *
 * @param count how many have moved, including those on routes that are not listed
 */
public record Transfers(long count, List<Route> routes) {
    public static final Transfers NONE = new Transfers(0, List.of());

    private static final int MOST_ROUTES = 32;
    private static final int MOST_NAMES = 6;

    /**
     * What has gone from one node to another.
     *
     * @param names the first few elements or runs of members
     * @param hasMore whether the names leave some out
     */
    public record Route(int from, int to, long count, List<String> names, boolean hasMore) {
        private Route plus(Route other) {
            return new Route(
                    from,
                    to,
                    count + other.count,
                    Stream.concat(names.stream(), other.names.stream())
                            .limit(MOST_NAMES)
                            .toList(),
                    hasMore || other.hasMore || names.size() + other.names.size() > MOST_NAMES);
        }
    }

    static Transfers ofMembers(Placement before, Placement after) {
        Transfers all = NONE;
        for (int first = 0, end; first < before.size(); first = end) {
            end = Math.min(before.runEnd(first), after.runEnd(first));
            int count = end - first;
            if (before.nodeOf(first) != after.nodeOf(first)) {
                String name = count == 1 ? "" + first : first + "-" + (end - 1);
                Route route = new Route(before.nodeOf(first), after.nodeOf(first), count, List.of(name), false);
                all = all.plus(new Transfers(count, List.of(route)));
            }
        }
        return all;
    }

    /** Reads only the first few of the elements' names. */
    public static Transfers ofElements(int from, int to, long count, Stream<String> names) {
        List<String> first = names.limit(MOST_NAMES).toList();
        return new Transfers(count, List.of(new Route(from, to, count, first, count > first.size())));
    }

    public Transfers plus(Transfers other) {
        List<Route> all = new ArrayList<>(routes);
        for (Route route : other.routes) {
            int at = 0;
            while (at < all.size() && (all.get(at).from != route.from || all.get(at).to != route.to)) {
                at++;
            }
            if (at < all.size()) {
                all.set(at, all.get(at).plus(route));
            } else if (at < MOST_ROUTES) {
                all.add(route);
            }
        }
        return new Transfers(count + other.count, List.copyOf(all));
    }
}
