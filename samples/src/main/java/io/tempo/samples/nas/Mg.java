package io.tempo.samples.nas;

import io.tempo.Member;
import io.tempo.Tempo;
import io.tempo.samples.Sample;
import io.tempo.samples.support.Progress;
import io.tempo.samples.support.SizeOption;
import java.io.PrintWriter;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The multigrid kernel, with a slab of planes for each member. {@link MgSolver} has the mathematics. */
@Command(name = "mg", description = "NAS MG, multigrid for a Poisson equation: halo exchange with slices.")
public final class Mg implements Sample {
    @Mixin
    private SizeOption size = new SizeOption();

    private record Outcome(double firstNorm, double norm, double seconds) {}

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        MgProblem problem = size.choose(MgProblem.S, MgProblem.W, MgProblem.A);
        Outcome outcome = tempo.compute(elements, self -> solve(self, problem)).getFirst();
        TimedSection.report(out, outcome.seconds(), problem.operations());
        out.printf(Locale.ROOT, "initial norm = %.9e%nnorm = %.9e%n", outcome.firstNorm(), outcome.norm());
        return problem.isSolvedBy(outcome.norm());
    }

    private static Outcome solve(Member self, MgProblem problem) {
        MgSolver solver = new MgSolver(self, problem.side());
        try (Progress progress = new Progress(self.index(), "mg", MgProblem.ITERATIONS)) {
            // NAS runs one iteration before it starts the clock, and then starts over.
            iterate(self, solver, 1, () -> {});
            solver.clearSolution();
            return iterate(self, solver, MgProblem.ITERATIONS, progress::step);
        }
    }

    private static Outcome iterate(Member self, MgSolver solver, int iterations, Runnable afterIteration) {
        TimedSection section = TimedSection.begin(self);
        solver.updateResidual();
        double firstNorm = solver.residualNorm();
        for (int iteration = 0; iteration < iterations; iteration++) {
            solver.cycle();
            solver.updateResidual();
            afterIteration.run();
        }
        double norm = solver.residualNorm();
        return new Outcome(firstNorm, norm, section.end());
    }
}
