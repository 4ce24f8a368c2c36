package io.tempo.samples.amr;

/** A square of the mesh: a leaf that holds dye, or an inner cell with four children. */
interface Cell {
    /** Takes the first mass, and refines as far as that needs. */
    void seed();

    /** A leaf sends its outflows to its neighbours. */
    void flow();

    /** Passes an inflow down to the leaves that cover the edge of {@code target} by which it enters. */
    void inflow(Quad target, Quad.Direction moving, long mass);

    /** A leaf refines itself, or else offers its parent to merge with its siblings. */
    void adapt();

    void offer(long mass);

    void fill(long mass);

    void vanish();

    Summary summary();
}
