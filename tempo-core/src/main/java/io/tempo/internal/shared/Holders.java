package io.tempo.internal.shared;

import io.tempo.internal.cluster.Membership;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;

/**
 * The nodes that have one shared value or are fetching it. They form a binary tree in the order in which they asked. So each
 * sends the value at most twice, and a node that never asks takes no part.
 */
final class Holders {
    /*
     * A node's first source may still be fetching, but has asked earlier. If that source fails, the next is one that has the
     * whole value. So no nodes wait for each other in a cycle.
     */

    private static final int CHILDREN = 2;

    private final Membership membership;
    private final Set<Integer> all = new TreeSet<>();
    private final Deque<Integer> complete = new ArrayDeque<>(2);

    /** Has a node once for each child that it can still take. */
    private final Deque<Integer> vacancies = new ArrayDeque<>(CHILDREN);

    Holders(Membership membership) {
        this.membership = membership;
    }

    int[] nodes() {
        return all.stream()
                .filter(node -> !membership.isLost(node))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    /** Returns a live node that has the whole value. */
    OptionalInt anyComplete() {
        while (!complete.isEmpty() && membership.isLost(complete.getFirst())) {
            complete.removeFirst();
        }
        return complete.isEmpty() ? OptionalInt.empty() : OptionalInt.of(complete.getFirst());
    }

    /** Stops relying on a node's copy, unless it is the only one. Returns false if it is. */
    boolean tryRemove(int node) {
        if (complete.contains(node) && complete.stream().allMatch(other -> other == node || membership.isLost(other))) {
            return false;
        }
        complete.remove(node);
        return true;
    }

    void addComplete(int node) {
        add(node);
        if (!complete.contains(node)) {
            complete.add(node);
        }
    }

    private void add(int node) {
        if (all.add(node)) {
            for (int child = 0; child < CHILDREN; child++) {
                vacancies.add(node);
            }
        }
    }

    /** Adds a node, and returns the one from which it is to fetch. Returns nothing if no live node has the whole value. */
    OptionalInt sourceFor(int asker) {
        if (anyComplete().isEmpty()) {
            return OptionalInt.empty();
        } else if (complete.contains(asker)) {
            return OptionalInt.of(asker);
        }
        Integer source = all.contains(asker) ? null : vacancies.poll();
        if (source == null || membership.isLost(source)) {
            // Take the complete nodes in turn.
            source = complete.removeFirst();
            complete.add(source);
        }
        add(asker);
        return OptionalInt.of(source);
    }
}
