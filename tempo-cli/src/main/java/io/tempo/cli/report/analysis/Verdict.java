package io.tempo.cli.report.analysis;

import java.util.List;

/**
 * Why a job was slow.
 *
 * @param text whole sentences. They hold the program's names as they are
 * @param chares the chares that it names, the worst first
 * @param nodes the nodes that it names, or whose links it names
 * @param savedNanos how much shorter the run would be without the cause
 */
public record Verdict(Kind kind, String text, List<Integer> chares, List<Integer> nodes, long savedNanos) {
    /** What is named as the cause. */
    public enum Kind {
        CHARE,
        NODE,
        NETWORK,

        /** Many members of a collection have more work than the others. */
        IMBALANCE,

        NONE
    }
}
