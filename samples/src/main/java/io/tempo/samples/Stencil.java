package io.tempo.samples;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.samples.support.Block;
import io.tempo.samples.support.Progress;
import io.tempo.samples.support.SizeOption;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/**
 * The star stencil of the Parallel Research Kernels, on blocks of rows. The field starts as i + j, so each sweep adds
 * exactly 2 to every interior point, unless a halo is stale or misplaced.
 */
@Command(name = "stencil", description = "Sweeps a grid with a star stencil: halo exchange with keyed tags.")
public final class Stencil implements Sample {
    private static final int RADIUS = 2;
    private static final int SWEEPS = 11;
    private static final Tag<double[]> HALO_ROW = Tag.of("halo-row");

    @Mixin
    private SizeOption size = new SizeOption();

    private record Outcome(double norm, double worstError) {}

    @Override
    public boolean run(Tempo tempo, int elements, PrintWriter out) {
        int n = size.choose(1000, 2000, 4000);
        Outcome outcome = tempo.compute(elements, self -> solve(self, n)).getFirst();
        out.printf(Locale.ROOT, "grid = %d x %d%nnorm = %.8f%n", n, n, outcome.norm());
        return Math.abs(outcome.norm() - 2 * SWEEPS) <= 1e-8 && outcome.worstError() <= 1e-8;
    }

    private static Outcome solve(Member self, int n) {
        // A block needs at least RADIUS rows to fill its neighbour's halo. If there are too many members for that, the
        // last ones get no rows.
        int owners = Math.min(self.size(), n / RADIUS);
        Block rows = self.index() < owners ? Block.of(n, self.index(), owners) : new Block(0, 0);
        Block interior = new Block(Math.max(rows.from(), RADIUS), Math.min(rows.to(), n - RADIUS));

        // These arrays are indexed by global row number. Rows that this member never needs stay null.
        double[][] in = new double[n][];
        double[][] out = new double[n][];
        for (int i = rows.from(); i < rows.to(); i++) {
            int row = i;
            in[i] = new double[n];
            out[i] = new double[n];
            Arrays.setAll(in[i], column -> row + column);
        }

        try (Progress progress = new Progress(self.index(), "stencil", SWEEPS)) {
            for (int sweep = 0; sweep < SWEEPS && rows.length() > 0; sweep++) {
                exchangeHalos(self, in, rows);
                for (int i = interior.from(); i < interior.to(); i++) {
                    applyStar(in, i, out[i]);
                }
                for (int i = rows.from(); i < rows.to(); i++) {
                    double[] row = in[i];
                    Arrays.setAll(row, column -> row[column] + 1);
                }
                progress.step();
            }
        }
        return measure(self, out, interior);
    }

    private static void exchangeHalos(Member self, double[][] in, Block rows) {
        boolean above = rows.from() > 0;
        boolean below = rows.to() < in.length;
        for (int d = 0; d < RADIUS; d++) {
            int top = rows.from() + d;
            int bottom = rows.to() - 1 - d;
            if (above) self.send(self.index() - 1, HALO_ROW.at(top), in[top]);
            if (below) self.send(self.index() + 1, HALO_ROW.at(bottom), in[bottom]);
        }
        for (int d = 0; d < RADIUS; d++) {
            int over = rows.from() - 1 - d;
            int under = rows.to() + d;
            if (above) in[over] = self.receive(HALO_ROW.at(over));
            if (below) in[under] = self.receive(HALO_ROW.at(under));
        }
    }

    private static void applyStar(double[][] in, int i, double[] out) {
        for (int d = 1; d <= RADIUS; d++) {
            double weight = 1.0 / (2 * d * RADIUS);
            for (int j = RADIUS; j < out.length - RADIUS; j++) {
                out[j] += weight * (in[i + d][j] - in[i - d][j] + in[i][j + d] - in[i][j - d]);
            }
        }
    }

    private static Outcome measure(Member self, double[][] out, Block interior) {
        int side = out.length - 2 * RADIUS;
        double total = 0;
        double worstError = 0;
        for (int i = interior.from(); i < interior.to(); i++) {
            for (int j = RADIUS; j < RADIUS + side; j++) {
                total += Math.abs(out[i][j]);
                worstError = Math.max(worstError, Math.abs(out[i][j] - 2 * SWEEPS));
            }
        }
        return new Outcome(self.allreduce(total, Op.sum()) / side / side, self.allreduce(worstError, Op.max()));
    }
}
