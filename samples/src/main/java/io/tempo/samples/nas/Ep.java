package io.tempo.samples.nas;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tempo;
import io.tempo.samples.Sample;
import io.tempo.samples.support.Block;
import io.tempo.samples.support.Progress;
import io.tempo.samples.support.SizeOption;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The embarrassingly parallel kernel: Gaussian pairs by the polar method, counted in square rings. */
@Command(name = "ep", description = "NAS EP, Gaussian random pairs: allreduce of arrays.")
public final class Ep implements Sample {
    private static final long SEED = 271_828_183;
    private static final int BATCH = 1 << 16;
    private static final List<String> SUM_NAMES = List.of("sum x", "sum y", "sum |x|", "sum |y|");

    /** A problem and its published answer. No ring counts are published for class W. */
    private record Problem(int log2Pairs, long accepted, List<Double> sums, List<Long> rings) {}

    private static final Problem S = new Problem(
            24,
            13_176_389,
            List.of(-3.247834652034740e3, -6.958407078382297e3, 1.051299420395306e7, 1.051517131857535e7),
            List.of(6_140_517L, 5_865_300L, 1_100_361L, 68_546L, 1648L, 17L));
    private static final Problem W = new Problem(
            25,
            26_354_769,
            List.of(-2.863319731645753e3, -6.320053679109499e3, 2.102505525182392e7, 2.103162209578822e7),
            List.of());
    private static final Problem A = new Problem(
            28,
            210_832_767,
            List.of(-4.295875165629892e3, -1.580732573678431e4, 1.682235632304711e8, 1.682195123368299e8),
            List.of(98_257_395L, 93_827_014L, 17_611_549L, 1_110_028L, 26_536L, 245L));

    @Mixin
    private SizeOption size = new SizeOption();

    private record Outcome(Tally tally, double seconds) {}

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        Problem problem = size.choose(S, W, A);
        int pairs = 1 << problem.log2Pairs();
        Outcome outcome = tempo.compute(elements, self -> tally(self, pairs)).getFirst();
        Tally tally = outcome.tally();

        // NAS counts each random number as one operation.
        TimedSection.report(out, outcome.seconds(), 2.0 * pairs);
        long accepted = Arrays.stream(tally.rings).sum();
        out.println("pairs = " + accepted);
        out.println("rings = " + Arrays.toString(tally.rings));
        boolean right = accepted == problem.accepted()
                && IntStream.range(0, problem.rings().size())
                        .allMatch(ring -> tally.rings[ring] == problem.rings().get(ring));
        for (int i = 0; i < tally.sums.length; i++) {
            out.printf(Locale.ROOT, "%s = %.9e%n", SUM_NAMES.get(i), tally.sums[i]);
            right &= Math.abs(tally.sums[i] / problem.sums().get(i) - 1) <= 1e-8;
        }
        return right;
    }

    private static Outcome tally(Member self, int pairs) {
        Block mine = Block.of(pairs, self.index(), self.size());
        try (Progress progress = new Progress(self.index(), "ep", Math.ceilDiv(mine.length(), BATCH))) {
            TimedSection section = TimedSection.begin(self);
            NasRandom random = new NasRandom(SEED, 2L * mine.from());
            Tally tally = new Tally();
            for (int left = mine.length(); left > 0; left -= BATCH) {
                tally.draw(random, Math.min(left, BATCH));
                progress.step();
            }
            self.allreduceInPlace(tally.sums, Op.sum());
            self.allreduceInPlace(tally.rings, Op.sum());
            return new Outcome(tally, section.end());
        }
    }

    private static final class Tally {
        final double[] sums = new double[SUM_NAMES.size()];
        final long[] rings = new long[10];

        void draw(NasRandom random, int pairs) {
            for (int pair = 0; pair < pairs; pair++) {
                double p = 2 * random.next() - 1;
                double q = 2 * random.next() - 1;
                double t = p * p + q * q;
                if (t <= 1) {
                    double scale = Math.sqrt(-2 * Math.log(t) / t);
                    add(p * scale, q * scale);
                }
            }
        }

        private void add(double x, double y) {
            sums[0] += x;
            sums[1] += y;
            sums[2] += Math.abs(x);
            sums[3] += Math.abs(y);
            rings[(int) Math.max(Math.abs(x), Math.abs(y))]++;
        }
    }
}
