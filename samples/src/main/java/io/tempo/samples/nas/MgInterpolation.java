package io.tempo.samples.nas;

/** Trilinear interpolation from a level of the MG kernel to the next finer one. */
final class MgInterpolation {
    private MgInterpolation() {}

    /** Adds the interpolated {@code coarseField} to {@code field}. It includes the halo, which saves an exchange. */
    static void add(double[] coarseField, MgSlab slab, double[] field) {
        MgSlab coarse = slab.coarser();
        for (int z = slab.planes().from() - 1; z <= slab.planes().to(); z++) {
            for (int y = 0; y < slab.side(); y++) {
                addRow(coarse, coarseField, z, y, field, slab.row(z, y));
            }
        }
    }

    /** Fine index i lies between coarse indices (i - 1) / 2 and i / 2, rounded down. They are equal if i is odd. */
    private static void addRow(MgSlab coarse, double[] from, int z, int y, double[] field, int row) {
        int a = coarse.row((z - 1) >> 1, (y - 1) >> 1);
        int b = coarse.row((z - 1) >> 1, y >> 1);
        int c = coarse.row(z >> 1, (y - 1) >> 1);
        int d = coarse.row(z >> 1, y >> 1);
        int last = coarse.side() - 1;
        double before = (from[a + last] + from[b + last]) + (from[c + last] + from[d + last]);
        for (int x = 0; x <= last; x++) {
            double here = (from[a + x] + from[b + x]) + (from[c + x] + from[d + x]);
            field[row + 2 * x] += 0.125 * (before + here);
            field[row + 2 * x + 1] += 0.25 * here;
            before = here;
        }
    }
}
