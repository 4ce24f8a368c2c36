package io.tempo.samples.nas;

import io.tempo.samples.support.Block;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A block of rows of the CG kernel's matrix, which is a weighted sum of outer products of random sparse vectors. */
public final class CgMatrix {
    private static final long SEED = 314_159_265;
    private static final double LEAST_WEIGHT = 0.1;

    private final CgProblem problem;

    // Compressed sparse rows. With an array for each row, a product takes twice as long.
    private final int[] rowStarts;
    private final int[] columns;
    private final double[] values;

    /** What one outer product adds to one row. */
    private record Term(double factor, Map<Integer, Double> vector) {}

    public CgMatrix(CgProblem problem, Block rows) {
        this.problem = problem;
        List<List<Term>> termsByRow = drawTerms(problem, rows);
        int mostEntries = termsByRow.stream().mapToInt(List::size).sum() * (problem.entries() + 1);
        rowStarts = new int[rows.length() + 1];
        columns = new int[mostEntries];
        values = new double[mostEntries];
        double[] dense = new double[problem.order()];
        for (int row = 0; row < rows.length(); row++) {
            BitSet used = new BitSet(dense.length);
            for (Term term : termsByRow.get(row)) {
                term.vector().forEach((column, value) -> {
                    dense[column] += value * term.factor();
                    used.set(column);
                });
            }
            dense[rows.from() + row] += LEAST_WEIGHT - problem.shift();
            int end = rowStarts[row];
            for (int column = used.nextSetBit(0); column >= 0; column = used.nextSetBit(column + 1)) {
                columns[end] = column;
                values[end++] = dense[column];
                dense[column] = 0;
            }
            rowStarts[row + 1] = end;
        }
    }

    public CgProblem problem() {
        return problem;
    }

    public int rowCount() {
        return rowStarts.length - 1;
    }

    /** Sets {@code product} to these rows times the whole {@code vector}. */
    public void multiply(double[] vector, double[] product) {
        for (int row = 0; row < product.length; row++) {
            product[row] = rowTimes(rowStarts[row], rowStarts[row + 1], vector);
        }
    }

    private double rowTimes(int start, int end, double[] vector) {
        double sum = 0;
        for (int k = start; k < end; k++) {
            sum += values[k] * vector[columns[k]];
        }
        return sum;
    }

    /**
     * Every member draws all vectors, and keeps those that its rows need. It cannot skip ahead in the random sequence,
     * because an unknown number of draws are rejected.
     */
    private static List<List<Term>> drawTerms(CgProblem problem, Block rows) {
        List<List<Term>> termsByRow =
                Stream.<List<Term>>generate(ArrayList::new).limit(rows.length()).toList();
        NasRandom random = new NasRandom(SEED, 1);
        double ratio = Math.pow(LEAST_WEIGHT, 1.0 / problem.order());
        double weight = 1;
        for (int i = 0; i < problem.order(); i++) {
            Map<Integer, Double> vector = drawVector(problem, random);
            vector.put(i, 0.5);
            for (Map.Entry<Integer, Double> entry : vector.entrySet()) {
                if (rows.contains(entry.getKey())) {
                    termsByRow.get(entry.getKey() - rows.from()).add(new Term(weight * entry.getValue(), vector));
                }
            }
            weight *= ratio;
        }
        return termsByRow;
    }

    private static Map<Integer, Double> drawVector(CgProblem problem, NasRandom random) {
        int enclosingPowerOfTwo = 2 * Integer.highestOneBit(problem.order() - 1);
        Map<Integer, Double> vector = new HashMap<>();
        while (vector.size() < problem.entries()) {
            double value = random.next();
            int position = (int) (enclosingPowerOfTwo * random.next());
            if (position < problem.order()) {
                vector.putIfAbsent(position, value);
            }
        }
        return vector;
    }
}
