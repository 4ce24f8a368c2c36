package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;

/**
 * One rank's place among a power of two of players. The ranks beyond that number pair up first: an even rank sits out,
 * and the odd one after it plays for both. Players keep the order of their ranks.
 */
record PowerOfTwoRanks(int rank, int ranks) {
    PowerOfTwoRanks(Port port) {
        this(port.rank(), port.ranks());
    }

    int participants() {
        return Integer.highestOneBit(ranks);
    }

    private int pairs() {
        return ranks - participants();
    }

    boolean isIdle() {
        return rank < 2 * pairs() && rank % 2 == 0;
    }

    boolean actsForTwo() {
        return rank < 2 * pairs() && rank % 2 == 1;
    }

    int participant() {
        return rank < 2 * pairs() ? rank / 2 : rank - pairs();
    }

    /** Returns the rank of the opponent in the round of this distance, a power of two. */
    int partner(int distance) {
        int other = participant() ^ distance;
        return other < pairs() ? 2 * other + 1 : other + pairs();
    }
}
