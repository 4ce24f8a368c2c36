package io.tempo.internal.address;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A placement, indexed for the collective algorithms. The nodes that hold members are numbered by <i>rank</i>, in the
 * order of their first members. The members on one node are numbered by <i>slot</i>, in index order. Its memory grows
 * with the number of runs of consecutive members on one node, and not with the number of members.
 */
public final class RankMap {
    /** Where each run begins, and then the collection's size. */
    private final int[] runStart;

    private final int[] runRank;
    private final int[] runFirstSlot;
    private final int[] nodeByRank;
    private final int[] headByRank;
    private final int[] countByRank;

    public RankMap(Placement placement) {
        int size = placement.size();
        runStart = IntStream.concat(IntStream.iterate(0, index -> index < size, placement::runEnd), IntStream.of(size))
                .toArray();
        int runs = runStart.length - 1;
        runRank = new int[runs];
        runFirstSlot = new int[runs];
        Map<Integer, Integer> rankByNode = new HashMap<>();
        for (int run = 0; run < runs; run++) {
            int unusedRank = rankByNode.size();
            runRank[run] = rankByNode.computeIfAbsent(placement.nodeOf(runStart[run]), node -> unusedRank);
        }
        nodeByRank = new int[rankByNode.size()];
        headByRank = new int[nodeByRank.length];
        countByRank = new int[nodeByRank.length];
        for (int run = 0; run < runs; run++) {
            int rank = runRank[run];
            if (countByRank[rank] == 0) {
                headByRank[rank] = runStart[run];
                nodeByRank[rank] = placement.nodeOf(runStart[run]);
            }
            runFirstSlot[run] = countByRank[rank];
            countByRank[rank] += runStart[run + 1] - runStart[run];
        }
    }

    public int size() {
        return runStart[runRank.length];
    }

    public int ranks() {
        return nodeByRank.length;
    }

    public int node(int rank) {
        return nodeByRank[rank];
    }

    /** Returns the nodes that hold members, in rank order. */
    public int[] nodes() {
        return nodeByRank.clone();
    }

    /** Returns -1 for a node that holds no member. */
    public int rankOfNode(int node) {
        for (int rank = 0; rank < nodeByRank.length; rank++) {
            if (nodeByRank[rank] == node) {
                return rank;
            }
        }
        return -1;
    }

    /** Returns the index of a rank's first member. */
    public int head(int rank) {
        return headByRank[rank];
    }

    /** Returns the number of a rank's members. */
    public int count(int rank) {
        return countByRank[rank];
    }

    public int rankOf(int index) {
        return runRank[runOf(index)];
    }

    public int slotOf(int index) {
        int run = runOf(index);
        return runFirstSlot[run] + index - runStart[run];
    }

    /** Returns the indices of a rank's members, by slot. */
    public int[] members(int rank) {
        int[] members = new int[countByRank[rank]];
        int slot = 0;
        for (int run = 0; slot < members.length; run++) {
            if (runRank[run] == rank) {
                for (int index = runStart[run]; index < runStart[run + 1]; index++) {
                    members[slot++] = index;
                }
            }
        }
        return members;
    }

    /** Tells whether each node holds one range of consecutive members, so that rank order is also member order. */
    public boolean isOneRangeEach() {
        return runRank.length == nodeByRank.length;
    }

    private int runOf(int index) {
        return runOf(runStart, index);
    }

    static int runOf(int[] runStart, int index) {
        int found = Arrays.binarySearch(runStart, index);
        return found >= 0 ? found : -found - 2;
    }
}
