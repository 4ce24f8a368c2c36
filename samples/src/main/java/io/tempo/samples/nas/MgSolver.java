package io.tempo.samples.nas;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.samples.nas.MgStencil.Weights;
import io.tempo.samples.support.Block;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** V-cycles for the Poisson equation A u = v on a periodic cube. All members must make the same calls. */
final class MgSolver {
    private static final Weights MINUS_A = new Weights(8.0 / 3, 0, -1.0 / 6, -1.0 / 12);
    private static final Weights SMOOTHER = new Weights(-3.0 / 8, 1.0 / 32, -1.0 / 64, 0);
    private static final Weights RESTRICTION = new Weights(1.0 / 2, 1.0 / 4, 1.0 / 8, 1.0 / 16);

    private final Member self;
    private final List<Level> levels = new ArrayList<>();
    private final Level finest;
    private final double[] v;

    /** One grid. On the finest, u is the solution. On the others it is a correction to the next finer one. */
    private static final class Level {
        final MgSlab slab;
        final MgHalo halo;
        final MgStencil stencil;
        final double[] u;
        final double[] r;

        Level(Member self, List<MgSlab> slabs) {
            slab = slabs.get(self.index());
            halo = new MgHalo(self, slabs);
            stencil = new MgStencil(slab);
            u = slab.newField();
            r = slab.newField();
        }

        void updateResidual(double[] rightHandSide) {
            stencil.add(MINUS_A, u, rightHandSide, r);
            halo.exchange(r);
        }

        void smooth() {
            stencil.add(SMOOTHER, r, u, u);
            halo.exchange(u);
        }
    }

    MgSolver(Member self, int side) {
        this.self = self;
        List<MgSlab> slabs = IntStream.range(0, self.size())
                .mapToObj(member -> new MgSlab(side, Block.of(side, member, self.size())))
                .toList();
        while (slabs.getFirst().side() >= 2) {
            levels.add(new Level(self, slabs));
            slabs = slabs.stream().map(MgSlab::coarser).toList();
        }
        finest = levels.getFirst();
        v = MgCharges.field(self, finest.slab);
    }

    void clearSolution() {
        Arrays.fill(finest.u, 0);
    }

    /** Sets r to v - A u. */
    void updateResidual() {
        finest.updateResidual(v);
    }

    /** Improves u by one V-cycle. The residual must be up to date before, and is out of date afterwards. */
    void cycle() {
        cycle(0, v);
    }

    private void cycle(int depth, double[] rightHandSide) {
        Level level = levels.get(depth);
        if (depth + 1 < levels.size()) {
            Level coarse = levels.get(depth + 1);
            level.stencil.restrict(RESTRICTION, level.r, coarse.r);
            coarse.halo.exchange(coarse.r);
            // A correction starts at 0, so its right-hand side is also its first residual.
            Arrays.fill(coarse.u, 0);
            cycle(depth + 1, coarse.r);
            MgInterpolation.add(coarse.u, level.slab, level.u);
            level.updateResidual(rightHandSide);
        }
        level.smooth();
    }

    /** Returns the root mean square of r. */
    double residualNorm() {
        MgSlab slab = finest.slab;
        double sum = 0;
        for (int z = slab.planes().from(); z < slab.planes().to(); z++) {
            for (int y = 0; y < slab.side(); y++) {
                sum += sumOfSquares(finest.r, slab.row(z, y), slab.side());
            }
        }
        return Math.sqrt(self.allreduce(sum, Op.sum()) / Math.pow(slab.side(), 3));
    }

    private static double sumOfSquares(double[] field, int offset, int length) {
        double sum = 0;
        for (int i = offset; i < offset + length; i++) {
            sum += field[i] * field[i];
        }
        return sum;
    }
}
