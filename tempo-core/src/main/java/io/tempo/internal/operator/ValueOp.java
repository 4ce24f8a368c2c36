package io.tempo.internal.operator;

import io.tempo.ExactSum;
import io.tempo.Located;
import io.tempo.Op;

/**
 * The built-in operators on {@link Located} and {@link ExactSum}. Tempo can check that all members use the same one,
 * but they do not work on arrays.
 */
public enum ValueOp implements Op<Object> {
    MIN_LOCATION("Op.minLocation()"),
    MAX_LOCATION("Op.maxLocation()"),
    EXACT_SUM("Op.exactSum()");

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

    @Override
    public String toString() {
        return label;
    }
}
