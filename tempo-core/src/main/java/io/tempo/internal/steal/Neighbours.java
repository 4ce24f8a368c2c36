package io.tempo.internal.steal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Says which nodes may steal from a node. The live nodes are numbered in base 4, and two are neighbours if their numbers
 * differ in one digit.
 *
 * <pre>
 * neighbours  at most 3 * ceil(log4 n), for n nodes: all others up to 4 nodes, and 15 of 1,024
 * distance    at most ceil(log4 n) steals from any node to any other
 * </pre>
 */
final class Neighbours {
    private static final int BASE = 4;

    private Neighbours() {}

    /** @param live the live nodes in ascending order, among them {@code node} */
    static List<Integer> of(int node, int[] live) {
        int rank = Arrays.binarySearch(live, node);
        List<Integer> neighbours = new ArrayList<>();
        for (int place = 1; place < live.length; place *= BASE) {
            int digit = rank / place % BASE;
            for (int step = 1; step < BASE; step++) {
                int other = rank + ((digit + step) % BASE - digit) * place;
                if (other < live.length) {
                    neighbours.add(live[other]);
                }
            }
        }
        return neighbours;
    }
}
