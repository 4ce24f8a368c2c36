package io.tempo.cli.report.analysis;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;

/**
 * Why a job was slow.
 *
 * @param text whole sentences. They hold the program's names as they are
 * @param chares the chares that it names, the worst first
 * @param nodes the nodes that it names, or whose links it names
 * @param savedNanos how much shorter the run would be without the cause
 */
public record Verdict(Kind kind, String text, List<Integer> chares, List<Integer> nodes, long savedNanos) {
    /**
     * Judges suspects that may hide each other. The first is named alone if it explains at least half of what all do.
     *
     * @param suspects the worst first
     */
    static <S> Verdict onWorstOrAll(
            List<S> suspects, ToLongFunction<List<S>> savingOf, BiFunction<List<S>, Long, Verdict> verdictOn) {
        List<S> worst = suspects.subList(0, 1);
        long aloneNanos = savingOf.applyAsLong(worst);
        long togetherNanos = suspects.size() == 1 ? aloneNanos : savingOf.applyAsLong(suspects);
        return 2 * aloneNanos >= togetherNanos
                ? verdictOn.apply(worst, aloneNanos)
                : verdictOn.apply(suspects, togetherNanos);
    }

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
