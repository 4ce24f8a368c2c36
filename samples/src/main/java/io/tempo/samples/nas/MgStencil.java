package io.tempo.samples.nas;

/**
 * Applies 27-point stencils to the fields of one slab, a row at a time.
 *
 * <p>The nine points of a stencil that share an x are summed once, and used for three results. The sums are made in short
 * arrays that all have the same index, because the JIT does not vectorise a loop whose arrays have different offsets.
 */
final class MgStencil {
    /** The weight of the point itself, and of each point across a face, an edge and a corner of its cell. */
    record Weights(double centre, double face, double edge, double corner) {}

    private final MgSlab slab;
    private final int side;

    // The last three rows that were loaded, at y modulo 4: from the plane itself, and summed from the two beside it.
    private final double[][] inPlane;
    private final double[][] offPlane;

    // What the nine points at x add to the result at x, and to the results at x - 1 and x + 1.
    private final double[] toOwn;
    private final double[] toNext;

    MgStencil(MgSlab slab) {
        this.slab = slab;
        side = slab.side();
        inPlane = new double[4][side];
        offPlane = new double[4][side];
        toOwn = new double[side];
        toNext = new double[side];
    }

    /** Sets {@code result} to {@code base} plus the stencil of {@code field}. Those two may be the same array. */
    void add(Weights weights, double[] field, double[] base, double[] result) {
        for (int z = slab.planes().from(); z < slab.planes().to(); z++) {
            load(field, z, -1);
            load(field, z, 0);
            for (int y = 0; y < side; y++) {
                load(field, z, y + 1);
                weigh(weights, y);
                addRow(base, result, slab.row(z, y));
            }
        }
    }

    /** Sets each point of the next coarser level to the stencil of {@code field} at the point that it lies on. */
    void restrict(Weights weights, double[] field, double[] result) {
        MgSlab coarse = slab.coarser();
        for (int z = coarse.planes().from(); z < coarse.planes().to(); z++) {
            load(field, 2 * z + 1, 0);
            for (int y = 0; y < coarse.side(); y++) {
                load(field, 2 * z + 1, 2 * y + 1);
                load(field, 2 * z + 1, 2 * y + 2);
                weigh(weights, 2 * y + 1);
                restrictRow(result, coarse.row(z, y));
            }
        }
    }

    private void load(double[] field, int z, int y) {
        double[] in = inPlane[y & 3];
        double[] off = offPlane[y & 3];
        int below = slab.row(z - 1, y);
        int here = slab.row(z, y);
        int above = slab.row(z + 1, y);
        for (int x = 0; x < in.length; x++) {
            in[x] = field[here + x];
            off[x] = field[below + x] + field[above + x];
        }
    }

    private void weigh(Weights weights, int y) {
        weigh(y, weights.centre(), weights.face(), weights.edge(), toOwn);
        weigh(y, weights.face(), weights.edge(), weights.corner(), toNext);
    }

    private void weigh(int y, double middle, double straight, double diagonal, double[] sums) {
        double[] inBefore = inPlane[(y - 1) & 3];
        double[] in = inPlane[y & 3];
        double[] inAfter = inPlane[(y + 1) & 3];
        double[] offBefore = offPlane[(y - 1) & 3];
        double[] off = offPlane[y & 3];
        double[] offAfter = offPlane[(y + 1) & 3];
        for (int x = 0; x < sums.length; x++) {
            sums[x] = middle * in[x]
                    + straight * (inBefore[x] + inAfter[x] + off[x])
                    + diagonal * (offBefore[x] + offAfter[x]);
        }
    }

    private void addRow(double[] base, double[] result, int row) {
        double[] own = toOwn;
        double[] next = toNext;
        int last = side - 1;
        result[row] = base[row] + own[0] + (next[last] + next[1]);
        for (int x = 1; x < last; x++) {
            result[row + x] = base[row + x] + own[x] + (next[x - 1] + next[x + 1]);
        }
        result[row + last] = base[row + last] + own[last] + (next[last - 1] + next[0]);
    }

    private void restrictRow(double[] result, int row) {
        int last = side / 2 - 1;
        for (int x = 0; x < last; x++) {
            result[row + x] = toOwn[2 * x + 1] + (toNext[2 * x] + toNext[2 * x + 2]);
        }
        result[row + last] = toOwn[side - 1] + (toNext[side - 2] + toNext[0]);
    }
}
