package io.tempo.samples.nas;

import io.tempo.Layout;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tempo;
import io.tempo.samples.Sample;
import io.tempo.samples.nas.CgSolver.Estimate;
import io.tempo.samples.support.Block;
import io.tempo.samples.support.Progress;
import io.tempo.samples.support.SizeOption;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The conjugate gradient kernel, with a block of rows for each member. {@link CgSolver} has the mathematics. */
@Command(name = "cg", description = "NAS CG, an eigenvalue of a sparse matrix: allgather and allreduce.")
public final class Cg implements Sample {
    @Mixin
    private SizeOption size = new SizeOption();

    private record Outcome(Estimate estimate, double seconds) {}

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        CgProblem problem = size.choose(CgProblem.S, CgProblem.W, CgProblem.A);
        Outcome outcome = tempo.compute(elements, self -> solve(self, problem)).getFirst();
        Estimate estimate = outcome.estimate();
        TimedSection.report(out, outcome.seconds(), problem.operations());
        out.printf(Locale.ROOT, "residual = %.1e%nzeta = %.13f%n", estimate.residual(), estimate.zeta());
        return problem.isSolvedBy(estimate.zeta());
    }

    private static Outcome solve(Member self, CgProblem problem) {
        try (Progress progress = new Progress(self.index(), "cg", CgSolver.ITERATIONS)) {
            CgSolver solver = solver(self, problem);
            // NAS runs one iteration before it starts the clock, and then starts over.
            solver.estimate(1, () -> {});
            TimedSection section = TimedSection.begin(self);
            Estimate estimate = solver.estimate(progress::step);
            return new Outcome(estimate, section.end());
        }
    }

    /** Builds this member's rows, and returns a solver that all members must run together. */
    public static CgSolver solver(Member self, CgProblem problem) {
        Block rows = Block.of(problem.order(), self.index(), self.size());
        long[] counts = new long[self.size()];
        Arrays.setAll(
                counts, member -> Block.of(problem.order(), member, self.size()).length());
        Layout layout = Layout.counts(counts);
        double[] whole = new double[problem.order()];
        return new CgSolver(new CgMatrix(problem, rows), share -> self.allreduce(share, Op.sum()), part -> {
            System.arraycopy(part, 0, whole, rows.from(), part.length);
            self.allgatherInPlace(whole, layout);
            return whole;
        });
    }
}
