package io.tempo.samples.nas;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * Inverse iteration with conjugate gradients, on one block of rows. All communication with the other blocks goes
 * through two functions, so the same code runs in a single thread and in the members of an array.
 */
public final class CgSolver {
    public static final int ITERATIONS = 15;
    static final int STEPS = 25;

    private final CgMatrix matrix;
    private final DoubleUnaryOperator total;
    private final UnaryOperator<double[]> whole;

    /** The eigenvalue estimate, and the norm of the last solve's residual. */
    public record Estimate(double zeta, double residual) {}

    /**
     * Prepares to solve together with the owners of the other blocks.
     *
     * @param total turns this block's share of a sum into the sum
     * @param whole turns this block's part of a vector into the vector
     */
    public CgSolver(CgMatrix matrix, DoubleUnaryOperator total, UnaryOperator<double[]> whole) {
        this.matrix = matrix;
        this.total = total;
        this.whole = whole;
    }

    /** Returns a solver for a matrix that holds every row. */
    public static CgSolver serial(CgMatrix matrix) {
        return new CgSolver(matrix, DoubleUnaryOperator.identity(), UnaryOperator.identity());
    }

    public Estimate estimate(Runnable afterIteration) {
        return estimate(ITERATIONS, afterIteration);
    }

    Estimate estimate(int iterations, Runnable afterIteration) {
        double[] x = new double[matrix.rowCount()];
        Arrays.fill(x, 1);
        double zeta = Double.NaN;
        double residual = Double.NaN;
        for (int iteration = 0; iteration < iterations; iteration++) {
            double[] z = solve(x);
            residual = residual(x, z);
            zeta = matrix.problem().shift() + 1 / dot(x, z);
            double norm = Math.sqrt(dot(z, z));
            Arrays.setAll(x, i -> z[i] / norm);
            afterIteration.run();
        }
        return new Estimate(zeta, residual);
    }

    /** Returns z such that A z is nearly x. */
    private double[] solve(double[] x) {
        double[] z = new double[x.length];
        double[] q = new double[x.length];
        double[] r = x.clone();
        double[] p = x.clone();
        double rho = dot(r, r);
        for (int step = 0; step < STEPS; step++) {
            matrix.multiply(whole.apply(p), q);
            double alpha = rho / dot(p, q);
            combine(z, z, alpha, p);
            combine(r, r, -alpha, q);
            double previousRho = rho;
            rho = dot(r, r);
            combine(p, r, rho / previousRho, p);
        }
        return z;
    }

    private double residual(double[] x, double[] z) {
        double[] r = new double[x.length];
        matrix.multiply(whole.apply(z), r);
        combine(r, x, -1, r);
        return Math.sqrt(dot(r, r));
    }

    private double dot(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return total.applyAsDouble(sum);
    }

    private static void combine(double[] result, double[] a, double factor, double[] b) {
        for (int i = 0; i < result.length; i++) {
            result[i] = a[i] + factor * b[i];
        }
    }
}
