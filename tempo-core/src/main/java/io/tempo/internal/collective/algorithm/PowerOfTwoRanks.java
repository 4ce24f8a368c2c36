package io.tempo.internal.collective.algorithm;

import io.tempo.internal.collective.base.Port;

/**
 * Maps any number of ranks to a power of two of participants, for the algorithms that need one. If there are r ranks
 * too many, the first 2r ranks form pairs. The even rank of a pair hands its data to the odd one and stays idle, and
 * the odd one acts for both. Participants keep the order of their ranks.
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
        return participantFor(rank);
    }

    /** Returns the participant that a rank is, or that acts for it. */
    int participantFor(int anyRank) {
        return anyRank < 2 * pairs() ? anyRank / 2 : anyRank - pairs();
    }

    /** Returns the rank to exchange with in the round of this distance, which is a power of two. */
    int partner(int distance) {
        int other = participant() ^ distance;
        return other < pairs() ? 2 * other + 1 : other + pairs();
    }
}
