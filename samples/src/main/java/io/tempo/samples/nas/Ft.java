package io.tempo.samples.nas;

import io.tempo.Member;
import io.tempo.Tempo;
import io.tempo.samples.Sample;
import io.tempo.samples.nas.FtProblem.Checksum;
import io.tempo.samples.support.Progress;
import io.tempo.samples.support.SizeOption;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The Fourier transform kernel, with a slab of planes for each member. {@link FtSolver} has the mathematics. */
@Command(name = "ft", description = "NAS FT, diffusion by 3-D Fourier transforms: alltoall of strided slices.")
public final class Ft implements Sample {
    @Mixin
    private SizeOption size = new SizeOption();

    private record Outcome(List<Checksum> checksums, double seconds) {}

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        FtProblem problem = size.choose(FtProblem.S, FtProblem.W, FtProblem.A);
        Outcome outcome = tempo.compute(elements, self -> solve(self, problem)).getFirst();
        TimedSection.report(out, outcome.seconds(), problem.operations());
        for (int i = 0; i < outcome.checksums().size(); i++) {
            Checksum checksum = outcome.checksums().get(i);
            out.printf(Locale.ROOT, "checksum %d = %.10f + %.10fi%n", i + 1, checksum.re(), checksum.im());
        }
        return problem.isSolvedBy(outcome.checksums());
    }

    private static Outcome solve(Member self, FtProblem problem) {
        FtSolver solver = new FtSolver(self, problem);
        try (Progress progress = new Progress(self.index(), "ft", problem.steps())) {
            // NAS does this once before it starts the clock, and then again.
            solver.transformInitialState();
            TimedSection section = TimedSection.begin(self);
            solver.transformInitialState();
            List<Checksum> checksums = new ArrayList<>();
            for (int time = 1; time <= problem.steps(); time++) {
                solver.evolveTo(time);
                checksums.add(solver.checksum());
                progress.step();
            }
            return new Outcome(checksums, section.end());
        }
    }
}
