package io.tempo.benchmarks;

import java.io.IOException;

/** One row of a table that {@code bin/bench} prints. */
interface Benchmark {
    String name();

    /** Returns the head of the Markdown table in which this row belongs. */
    String tableHead();

    /** Runs Tempo and the peer in turn, so that a change in the machine's speed hits both, and returns the row. */
    String measure(int runs) throws IOException, InterruptedException;
}
