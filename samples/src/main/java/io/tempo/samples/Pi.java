package io.tempo.samples;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tempo;
import io.tempo.samples.support.Block;
import java.io.PrintWriter;
import java.util.Locale;
import picocli.CommandLine.Command;

/** Pi as the area under 4 / (1 + x^2) from 0 to 1, by the midpoint rule. */
@Command(name = "pi", description = "Integrates to find pi: bcast and allreduce.")
public final class Pi implements Sample {
    private static final int INTERVALS = 10_000_000;

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        double pi = tempo.compute(elements, Pi::integrate).getFirst();
        out.printf(Locale.ROOT, "pi = %.10f%n", pi);
        return Math.abs(pi - Math.PI) <= 1e-11;
    }

    private static double integrate(Member self) {
        int intervals = self.<Integer>bcast(0, self.index() == 0 ? INTERVALS : null);
        Block mine = Block.of(intervals, self.index(), self.size());
        double heights = 0;
        for (int i = mine.from(); i < mine.to(); i++) {
            double x = (i + 0.5) / intervals;
            heights += 4 / (1 + x * x);
        }
        return self.allreduce(heights, Op.sum()) / intervals;
    }
}
