package io.tempo.samples.nas;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tempo;
import io.tempo.samples.Sample;
import io.tempo.samples.nas.CgSolver.Estimate;
import io.tempo.samples.support.Block;
import io.tempo.samples.support.Progress;
import io.tempo.samples.support.SizeOption;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The conjugate gradient kernel, with a block of rows for each member. {@link CgSolver} has the mathematics. */
@Command(name = "cg", description = "NAS CG, an eigenvalue of a sparse matrix: allgather and allreduce.")
public final class Cg implements Sample {
    @Mixin
    private SizeOption size = new SizeOption();

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        CgProblem problem = size.choose(CgProblem.S, CgProblem.W, CgProblem.A);
        Estimate estimate =
                tempo.compute(elements, self -> estimate(self, problem)).getFirst();
        out.printf(Locale.ROOT, "residual = %.1e%nzeta = %.13f%n", estimate.residual(), estimate.zeta());
        return problem.isSolvedBy(estimate.zeta());
    }

    private static Estimate estimate(Member self, CgProblem problem) {
        try (Progress progress = new Progress(self.index(), "cg", CgSolver.ITERATIONS)) {
            return solver(self, problem).estimate(progress::step);
        }
    }

    /** Builds this member's rows, and returns a solver that all members must run together. */
    public static CgSolver solver(Member self, CgProblem problem) {
        Block rows = Block.of(problem.order(), self.index(), self.size());
        double[] whole = new double[problem.order()];
        return new CgSolver(
                new CgMatrix(problem, rows),
                share -> self.allreduce(share, Op.sum()),
                part -> concatenate(self.allgather(part), whole));
    }

    private static double[] concatenate(List<double[]> parts, double[] whole) {
        int offset = 0;
        for (double[] part : parts) {
            System.arraycopy(part, 0, whole, offset, part.length);
            offset += part.length;
        }
        return whole;
    }
}
