package io.tempo.cli.report.analysis;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.cli.report.trace.Trace;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Plants a cause in a simulated job, and checks that the verdict names it. The same job without the cause gives the true
 * saving. {@code -Dcases} and {@code -Dfirst-case} choose the seeds. Without {@code -Dcases}, only the first 40 savings are checked.
 */
class PlantedCausesTest {
    private static final int CASES = Integer.getInteger("cases", 200);
    private static final int FIRST_CASE = Integer.getInteger("first-case", 0);
    private static final int SAVINGS_CHECKED = Integer.getInteger("cases", 40);

    @TempDir
    Path folder;

    private enum Plant {
        MEMBER,
        NODE,
        LINK,
        NOTHING
    }

    /** Each 40 seeds in a row have every pattern with every plant, on one core and on a core for each member. */
    private record Case(
            int seed,
            Pattern pattern,
            int variant,
            Plant plant,
            int nodes,
            int cores,
            int node,
            double factor,
            Work work) {
        static Case of(int seed) {
            SplittableRandom random = new SplittableRandom(seed);
            Plant plant = List.of(Plant.values()).get(seed / 5 % 4);
            int nodes = random.nextInt(3, 7);
            int membersPerNode = random.nextInt(2, 5);
            int members = nodes * membersPerNode;
            double factor = plant == Plant.LINK ? random.nextDouble(100, 400) : random.nextDouble(2, 6);
            int slowMember = plant == Plant.MEMBER ? random.nextInt(members) : -1;
            return new Case(
                    seed,
                    List.of(Pattern.values()).get(seed % 5),
                    random.nextInt(6),
                    plant,
                    nodes,
                    seed / 20 % 2 == 0 ? 1 : membersPerNode,
                    random.nextInt(nodes),
                    factor,
                    new Work(seed, members, random.nextLong(1_000_000, 3_000_000), slowMember, factor));
        }

        Trace run(SimulatedJobs jobs, boolean isPlanted) {
            String fault = !isPlanted || plant == Plant.MEMBER || plant == Plant.NOTHING
                    ? ""
                    : SimulatedJobs.fault(plant == Plant.NODE ? "slow-node" : "slow-link", node, factor);
            return jobs.trace(
                    "nodes = %d, simulation { seed = %d, cores = %d }\n%s".formatted(nodes, seed, cores, fault),
                    tempo -> pattern.run(tempo, isPlanted ? work : work.even(), variant));
        }

        /** Where all messages pass the slow link, or only those of one pair of nodes, no trace can tell more. */
        boolean isNamedBy(Verdict verdict, Trace trace) {
            return switch (plant) {
                case MEMBER ->
                    verdict.kind() == Verdict.Kind.CHARE
                            && verdict.chares().stream()
                                    .map(chare -> trace.chares().get(chare).name())
                                    .toList()
                                    .equals(List.of(Pattern.NAME + "[" + work.slowMember() + "]"));
                case NODE ->
                    verdict.kind() == Verdict.Kind.NODE && verdict.nodes().equals(List.of(node));
                case LINK ->
                    verdict.kind() == Verdict.Kind.NETWORK
                            && (verdict.nodes().isEmpty() || verdict.nodes().contains(node));
                case NOTHING -> verdict.kind() == Verdict.Kind.NONE;
            };
        }
    }

    private record Result(
            Case planted,
            Verdict verdict,
            boolean isRight,
            long runNanos,
            @Nullable Long trueSavingNanos) {
        /** Returns the error of the predicted saving, in percent of the run. */
        double error() {
            return 100.0
                    * (double) Math.abs(verdict.savedNanos() - requireNonNull(trueSavingNanos))
                    / (double) runNanos;
        }

        @Override
        public String toString() {
            return "%s%n  %s%n  The true saving is %s of %d ns."
                    .formatted(planted, verdict.text(), trueSavingNanos, runNanos);
        }
    }

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void theVerdictNamesThePlantedCauseAndWhatItCost() {
        List<Result> results = IntStream.range(FIRST_CASE, FIRST_CASE + CASES)
                .mapToObj(seed -> run(Case.of(seed)))
                .toList();
        List<Result> planted = results.stream()
                .filter(result -> result.planted.plant != Plant.NOTHING)
                .toList();
        List<Result> wrong = results.stream().filter(result -> !result.isRight).toList();
        double[] errors = planted.stream()
                .filter(result -> result.isRight && result.trueSavingNanos != null)
                .mapToDouble(Result::error)
                .sorted()
                .toArray();
        print(results, errors);

        assertThat(wrong).noneMatch(result -> result.planted.plant == Plant.NOTHING);
        assertThat(wrong).hasSizeLessThanOrEqualTo(planted.size() / 20);
        assertThat(errors[errors.length * 9 / 10]).isLessThan(5);
    }

    private Result run(Case planted) {
        SimulatedJobs jobs = new SimulatedJobs(folder);
        Trace trace = planted.run(jobs, true);
        Verdict verdict = Analysis.of(trace).verdict();
        Long savedNanos = planted.plant != Plant.NOTHING && planted.seed < FIRST_CASE + SAVINGS_CHECKED
                ? trace.endNanos() - planted.run(jobs, false).endNanos()
                : null;
        return new Result(planted, verdict, planted.isNamedBy(verdict, trace), trace.endNanos(), savedNanos);
    }

    private static void print(List<Result> results, double[] errors) {
        results.stream()
                .filter(result -> !result.isRight || (result.trueSavingNanos != null && result.error() > 10))
                .forEach(System.out::println);
        for (Plant plant : Plant.values()) {
            List<Result> some = results.stream()
                    .filter(result -> result.planted.plant == plant)
                    .toList();
            System.out.printf(
                    "%s: %d of %d right, %d of them with one node%n",
                    plant,
                    some.stream().filter(Result::isRight).count(),
                    some.size(),
                    some.stream()
                            .filter(result ->
                                    result.isRight && result.verdict.nodes().size() == 1)
                            .count());
        }
        System.out.printf(
                "Error of the saving, in percent of the run: median %.1f, nine in ten %.1f, worst %.1f%n",
                errors[errors.length / 2], errors[errors.length * 9 / 10], errors[errors.length - 1]);
    }
}
