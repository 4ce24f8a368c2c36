package io.tempo.samples.bfs;

import java.util.Arrays;
import java.util.Collection;

/** The neighbours of the vertices that one of some members owns. With one member, that is the whole graph. */
final class Graph {
    private final int members;
    private final int[][] neighbours;

    /** {@code edges} are batches of {@link Pairs} whose first vertices this member owns. */
    Graph(int vertices, int members, Collection<int[]> edges) {
        this.members = members;
        int[] degrees = new int[Math.ceilDiv(vertices, members)];
        edges.forEach(batch -> Pairs.forEach(batch, (from, to) -> degrees[slotOf(from)]++));
        neighbours = Arrays.stream(degrees).mapToObj(int[]::new).toArray(int[][]::new);
        edges.forEach(batch -> Pairs.forEach(batch, (from, to) -> neighboursOf(from)[--degrees[slotOf(from)]] = to));
    }

    int slots() {
        return neighbours.length;
    }

    /** Returns a vertex's place among those of its owner. */
    int slotOf(int vertex) {
        return vertex / members;
    }

    int[] neighboursOf(int vertex) {
        return neighbours[slotOf(vertex)];
    }
}
