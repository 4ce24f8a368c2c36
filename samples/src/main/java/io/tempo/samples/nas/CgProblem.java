package io.tempo.samples.nas;

/**
 * A size of the CG kernel, with its published answer.
 *
 * @param order the rows and columns of the matrix
 * @param entries the random entries in each of the vectors whose outer products make up the matrix
 */
public record CgProblem(int order, int entries, double shift, double zeta) {
    public static final CgProblem S = new CgProblem(1400, 7, 10, 8.5971775078648);
    public static final CgProblem W = new CgProblem(7000, 8, 12, 10.362595087124);
    public static final CgProblem A = new CgProblem(14000, 11, 20, 17.130235054029);

    public boolean isSolvedBy(double computedZeta) {
        return Math.abs(computedZeta - zeta) / zeta <= 1e-10;
    }

    /** Returns NAS's nominal count of floating-point operations. */
    double operations() {
        double perRow = entries * (entries + 1.0);
        return 2.0 * CgSolver.ITERATIONS * order * (6 + perRow + CgSolver.STEPS * (5 + perRow));
    }
}
