package io.tempo.samples.nas;

/**
 * A size of the MG kernel, with its published answer.
 *
 * @param side the points along each edge of the grid, a power of two
 * @param norm the root mean square of the last residual
 */
record MgProblem(int side, double norm) {
    static final int ITERATIONS = 4;

    static final MgProblem S = new MgProblem(32, 0.5307707005734e-04);
    static final MgProblem W = new MgProblem(128, 0.6467329375339e-05);
    static final MgProblem A = new MgProblem(256, 0.2433365309069e-05);

    boolean isSolvedBy(double computedNorm) {
        return Math.abs(computedNorm - norm) / norm <= 1e-8;
    }

    /** Returns NAS's nominal count of floating-point operations. */
    double operations() {
        return 58.0 * ITERATIONS * side * side * side;
    }
}
