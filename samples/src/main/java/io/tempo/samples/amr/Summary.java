package io.tempo.samples.amr;

import java.util.SplittableRandom;

/** What some cells come to. The checksum is a sum over the leaves, so it does not depend on their order. */
record Summary(long cells, long leaves, long mass, long checksum) {
    static final Summary NONE = new Summary(0, 0, 0, 0);
    static final Summary INNER_CELL = new Summary(1, 0, 0, 0);

    static Summary ofLeaf(Quad quad, long mass) {
        return new Summary(1, 1, mass, new SplittableRandom(quad.zOrder() + quad.level() + 64 * mass).nextLong());
    }

    Summary plus(Summary other) {
        return new Summary(cells + other.cells, leaves + other.leaves, mass + other.mass, checksum + other.checksum);
    }
}
