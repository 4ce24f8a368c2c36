package io.tempo.samples.amr;

import java.io.Serializable;

/**
 * The physics: a square patch of dye drifts to the north-east, by the upwind scheme. A cell is refined when it holds much
 * dye, and four are merged when they hold little. Masses are whole numbers, so no dye is ever lost to rounding, and the
 * order in which a cell gets its inflows cannot matter.
 *
 * @param depth the finest level
 */
record Model(int depth) implements Serializable {
    /** The mass of a finest cell inside the patch. */
    private static final long FULL = 1 << 24;

    /** The patch covers the second and third eighth of each side. */
    long firstMass(Quad quad) {
        return FULL * overlap(quad.x(), quad.level()) * overlap(quad.y(), quad.level());
    }

    private long overlap(int coordinate, int level) {
        long side = 1L << (depth - level);
        long eighth = 1L << (depth - 3);
        return Math.max(0, Math.min((coordinate + 1) * side, 3 * eighth) - Math.max(coordinate * side, eighth));
    }

    /** Returns what leaves a cell in each direction in one step, in which the dye moves a quarter of a finest cell. */
    long outflow(Quad quad, long mass) {
        return mass >> (2 + depth - quad.level());
    }

    boolean mustRefine(Quad quad, long mass) {
        return quad.level() < depth && mass > FULL / 4;
    }

    boolean mustCoarsen(long massOfFour) {
        return massOfFour < FULL / 8;
    }

    /** Divides a mass into equal shares, as far as whole numbers allow. */
    static long share(long mass, int index, int shares) {
        return (mass + index) / shares;
    }
}
