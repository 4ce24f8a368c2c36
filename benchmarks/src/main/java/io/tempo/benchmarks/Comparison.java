package io.tempo.benchmarks;

/** Which of the processes of the two sides give a row its ratio. */
enum Comparison {
    MEDIANS,
    /** Tempo's slowest of at least ten processes, over the peer's median. */
    WORST_OF_TEN,
    /** Tempo's median, over the peer's fastest process. */
    BEST_OF_PEER;

    int runs(int asked) {
        return this == WORST_OF_TEN ? Math.max(10, asked) : asked;
    }

    double ratio(Figures own, Figures peer) {
        return (this == WORST_OF_TEN ? own.highest() : own.median())
                / (this == BEST_OF_PEER ? peer.lowest() : peer.median());
    }
}
