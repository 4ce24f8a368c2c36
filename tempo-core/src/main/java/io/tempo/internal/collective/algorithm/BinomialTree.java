package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;
import java.util.ArrayList;
import java.util.List;

/** One rank's place in a binomial tree over all ranks. Each subtree is a run of ranks, which may wrap around. */
record BinomialTree(int rank, int ranks, int root) {
    BinomialTree(Port port, int root) {
        this(port.rank(), port.ranks(), root);
    }

    boolean isRoot() {
        return rank == root;
    }

    int parent() {
        return (rank - Integer.lowestOneBit(offset()) + ranks) % ranks;
    }

    /** Returns the children, the one with the smallest subtree first. */
    List<Integer> children() {
        List<Integer> children = new ArrayList<>();
        for (int distance = 1; distance < span(); distance *= 2) {
            children.add((rank + distance) % ranks);
        }
        return children;
    }

    /** Returns the number of ranks in this rank's subtree. */
    int span() {
        return isRoot() ? ranks : Math.min(Integer.lowestOneBit(offset()), ranks - offset());
    }

    private int offset() {
        return (rank - root + ranks) % ranks;
    }
}
