package io.tempo.internal.operator;

import io.tempo.CollectiveMismatchException;
import io.tempo.ExactSum;
import io.tempo.Located;
import io.tempo.Op;
import java.util.Arrays;

/**
 * The built-in operators on {@link Located} and {@link ExactSum}. Tempo can check that all members use the same one,
 * but they do not work on primitive arrays.
 */
public enum ValueOp implements Op<Object> {
    MIN_LOCATION("Op.minLocation()"),
    MAX_LOCATION("Op.maxLocation()"),
    EXACT_SUM("Op.exactSum()"),
    EXACT_SUMS("Op.exactSums()");

    private final String label;

    ValueOp(String label) {
        this.label = label;
    }

    @SuppressWarnings("unchecked") // The public factories fix the type.
    public <T> Op<T> typed() {
        return (Op<T>) this;
    }

    @Override
    public Object apply(Object left, Object right) {
        if (this == EXACT_SUM) {
            return new ExactSum().add((ExactSum) left).add((ExactSum) right);
        }
        if (this == EXACT_SUMS) {
            return addEach((ExactSum[]) left, (ExactSum[]) right);
        }
        Located first = (Located) left;
        Located second = (Located) right;
        if (Double.compare(first.value(), second.value()) == 0) {
            return first.location() <= second.location() ? first : second;
        }
        double best = this == MIN_LOCATION
                ? Math.min(first.value(), second.value())
                : Math.max(first.value(), second.value());
        return Double.compare(best, first.value()) == 0 ? first : second;
    }

    private ExactSum[] addEach(ExactSum[] left, ExactSum[] right) {
        if (left.length != right.length) {
            throw new CollectiveMismatchException(label + " adds arrays of one length, but the members gave "
                    + left.length + " and " + right.length + " sums.");
        }
        ExactSum[] sums = new ExactSum[left.length];
        Arrays.setAll(sums, at -> new ExactSum().add(left[at]).add(right[at]));
        return sums;
    }

    @Override
    public String toString() {
        return label;
    }
}
