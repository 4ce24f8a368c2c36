package io.tempo.internal.balance;

import io.tempo.internal.address.Placement;
import java.util.StringJoiner;

/** Puts the difference between two placements into words. */
public final class Moves {
    private static final int MOST_RANGES_NAMED = 4;

    private Moves() {}

    /** Returns, for example, "members 8 to 11 from node 0 to node 1". It is empty if no member moves. */
    public static String between(Placement before, Placement after) {
        StringJoiner named = new StringJoiner(", ");
        int ranges = 0;
        int unnamed = 0;
        for (int from = 0, to; from < before.size(); from = to) {
            to = Math.min(before.runEnd(from), after.runEnd(from));
            if (before.nodeOf(from) == after.nodeOf(from)) {
                continue;
            }
            if (++ranges > MOST_RANGES_NAMED) {
                unnamed += to - from;
            } else {
                named.add((to - from == 1 ? "member " + from : "members " + from + " to " + (to - 1)) + " from node "
                        + before.nodeOf(from) + " to node " + after.nodeOf(from));
            }
        }
        return named + (unnamed == 0 ? "" : ", and " + unnamed + " more");
    }
}
