package io.tempo.samples.nas;

import io.tempo.Slice;
import io.tempo.samples.support.Block;

/**
 * Where one member's planes of a periodic cube lie in a flat array. The array also holds the plane before them and the
 * plane after them, the halo, even if the member owns no plane.
 */
record MgSlab(int side, Block planes) {
    /** Without a gap, planes would be a power of two apart, and would compete for the same sets of the cache. */
    private static final int GAP = 40;

    double[] newField() {
        return new double[(planes.length() + 2) * planeStride()];
    }

    /** Returns the offset of a row. {@code y} wraps round, and {@code z} may name a plane of the halo. */
    int row(int z, int y) {
        return (z - planes.from() + 1) * planeStride() + (y & (side - 1)) * side;
    }

    Slice<double[]> plane(double[] field, int z) {
        return Slice.of(field, row(z, 0), side * side);
    }

    /** Coarse point i lies on fine point 2i + 1 along each axis, and has the same owner. */
    MgSlab coarser() {
        return new MgSlab(side / 2, new Block(planes.from() / 2, planes.to() / 2));
    }

    private int planeStride() {
        return side * side + GAP;
    }
}
