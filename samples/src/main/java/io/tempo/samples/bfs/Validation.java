package io.tempo.samples.bfs;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.IntStream;

/** Checks a tree of parents by Graph500's rules, and against a serial search. The root is its own parent. */
final class Validation {
    /** The parent and the level of a vertex that the search has not reached. */
    static final int NONE = -1;

    private Validation() {}

    /** Returns what is wrong with the tree, or nothing if it is a breadth-first one. */
    static Optional<String> faultOf(Graph whole, int root, int[] parents) {
        if (parents[root] != root) {
            return Optional.of("the root is not its own parent");
        }
        // A level is the distance to the root in the tree, so each edge of the tree spans exactly one level.
        int[] levels = new int[parents.length];
        Arrays.setAll(levels, vertex -> levelIn(parents, root, vertex));
        for (int vertex = 0; vertex < parents.length; vertex++) {
            if (parents[vertex] != NONE && levels[vertex] == NONE) {
                return Optional.of("the parents of " + vertex + " do not lead to the root");
            }
            boolean hasEdgeToParent = vertex == root || parents[vertex] == NONE;
            for (int neighbour : whole.neighboursOf(vertex)) {
                hasEdgeToParent |= neighbour == parents[vertex];
                if ((parents[vertex] == NONE) != (parents[neighbour] == NONE)) {
                    return Optional.of("the tree has only one end of the edge from " + vertex + " to " + neighbour);
                } else if (levels[neighbour] != NONE && levels[vertex] - levels[neighbour] > 1) {
                    return Optional.of("the edge from " + vertex + " to " + neighbour + " skips a level");
                }
            }
            if (!hasEdgeToParent) {
                return Optional.of("the graph has no edge from " + vertex + " to its parent");
            }
        }
        return Arrays.equals(levels, serialLevels(whole, root))
                ? Optional.empty()
                : Optional.of("a serial search finds other levels");
    }

    private static int levelIn(int[] parents, int root, int vertex) {
        int level = 0;
        for (int at = vertex; at != root; at = parents[at]) {
            if (at == NONE || ++level > parents.length) {
                return NONE;
            }
        }
        return level;
    }

    private static int[] serialLevels(Graph whole, int root) {
        int[] levels = new int[whole.slots()];
        Arrays.fill(levels, NONE);
        levels[root] = 0;
        for (Queue<Integer> queue = new ArrayDeque<>(List.of(root)); !queue.isEmpty(); ) {
            int vertex = queue.remove();
            for (int neighbour : whole.neighboursOf(vertex)) {
                if (levels[neighbour] == NONE) {
                    levels[neighbour] = levels[vertex] + 1;
                    queue.add(neighbour);
                }
            }
        }
        return levels;
    }

    /** Returns the number of edges in the part of the graph that the tree spans, by which Graph500 measures speed. */
    static long edgesTraversed(Graph whole, int[] parents) {
        return IntStream.range(0, parents.length)
                        .filter(vertex -> parents[vertex] != NONE)
                        .mapToLong(vertex -> whole.neighboursOf(vertex).length)
                        .sum()
                / 2;
    }
}
