package io.tempo.samples.amr;

import java.util.List;

/** One square of a quadtree over the unit square, whose edges wrap round. Level 0 is the whole, and has 2^level squares a side. */
record Quad(int level, int x, int y) {
    static final Quad ROOT = new Quad(0, 0, 0);

    /** A direction in which the fluid moves. */
    enum Direction {
        EAST,
        NORTH
    }

    Quad ancestor(int ancestorLevel) {
        return new Quad(ancestorLevel, x >> (level - ancestorLevel), y >> (level - ancestorLevel));
    }

    Quad parent() {
        return ancestor(level - 1);
    }

    private Quad child(int east, int north) {
        return new Quad(level + 1, 2 * x + east, 2 * y + north);
    }

    List<Quad> children() {
        return List.of(child(0, 0), child(1, 0), child(0, 1), child(1, 1));
    }

    /** Returns the two children that fluid enters if it moves in this direction. */
    List<Quad> childrenEntered(Direction moving) {
        return List.of(child(0, 0), moving == Direction.EAST ? child(0, 1) : child(1, 0));
    }

    /** Returns the next square of the same size. The tree need not have it. */
    Quad neighbour(Direction direction) {
        int side = 1 << level;
        return direction == Direction.EAST ? new Quad(level, (x + 1) % side, y) : new Quad(level, x, (y + 1) % side);
    }

    /** Returns the smallest square that holds this one and another of its level. */
    Quad commonAncestor(Quad other) {
        return ancestor(level - (Integer.SIZE - Integer.numberOfLeadingZeros((x ^ other.x) | (y ^ other.y))));
    }

    /** Returns its place on a Z-order curve from 0 to {@link Long#MAX_VALUE}, which keeps near squares on one node. */
    long zOrder() {
        long interleaved = Long.expand(x, 0x5555555555555555L) | Long.expand(y, 0xAAAAAAAAAAAAAAAAL);
        return interleaved << (Long.SIZE - 1 - 2 * level);
    }
}
