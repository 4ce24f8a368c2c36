package io.tempo.samples;

import io.tempo.Tempo;
import java.io.PrintWriter;

/** A program that {@code tempo sample} can run. Its picocli annotations give its name and its own options. */
public interface Sample {
    /**
     * Reads or checks the files that the user named. It runs before any node starts, so that a mistake shows at once.
     */
    default void readInput() {}

    /** Computes with {@code elements} members, prints the answer, and returns whether it is right. */
    boolean run(Tempo tempo, int elements, PrintWriter out) throws Exception;

    /** Returns the member count to use when the user names none: enough to occupy every node and every core. */
    default int defaultElements(Tempo tempo) {
        return tempo.config().getString("tempo.transport").equals("simulated")
                ? tempo.nodes() * tempo.config().getInt("tempo.simulation.cores")
                : Math.max(tempo.nodes(), Runtime.getRuntime().availableProcessors());
    }

    /** Tells whether the command must leave out its final "verified", so that the sample's own last line stays last. */
    default boolean endsWithItsOwnLine() {
        return false;
    }
}
