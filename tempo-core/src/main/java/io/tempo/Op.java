package io.tempo;

import io.tempo.internal.operator.BuiltInOp;
import io.tempo.internal.operator.ValueOp;
import java.io.Serializable;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a reduction combines two values. It must be associative, and need not commute: the left operand always comes from
 * the lower indices.
 *
 * <p>An operator gets private copies, so it may change an operand and return it. Any member's operator may run, on any
 * thread, and it must not call Tempo. If it throws, the collection fails.
 *
 * <p>The built-in operators take boxed values, or primitive arrays and rectangular arrays of them element by
 * element. They compute as Java does:
 * integers wrap, and {@code min} and {@code max} treat NaN and -0.0 as {@link Math} does. Any other type is an {@link
 * IllegalArgumentException} at the call.
 *
 * @param <T> the values
 */
@FunctionalInterface
public interface Op<T extends @Nullable Object> extends BinaryOperator<T>, Serializable {
    /** Adds int, long, float or double. */
    static <T> Op<T> sum() {
        return BuiltInOp.SUM.typed();
    }

    /** Multiplies int, long, float or double. */
    static <T> Op<T> product() {
        return BuiltInOp.PRODUCT.typed();
    }

    /** Keeps the least int, long, float or double. */
    static <T> Op<T> min() {
        return BuiltInOp.MIN.typed();
    }

    /** Keeps the greatest int, long, float or double. */
    static <T> Op<T> max() {
        return BuiltInOp.MAX.typed();
    }

    /** Applies {@code &} to int, long or boolean. */
    static <T> Op<T> and() {
        return BuiltInOp.AND.typed();
    }

    /** Applies {@code |} to int, long or boolean. */
    static <T> Op<T> or() {
        return BuiltInOp.OR.typed();
    }

    /** Applies {@code ^} to int, long or boolean. */
    static <T> Op<T> xor() {
        return BuiltInOp.XOR.typed();
    }

    /** Keeps the least value as {@link Math#min} does, and of equal values the one with the least location. */
    static Op<Located> minLocation() {
        return ValueOp.MIN_LOCATION.typed();
    }

    /** Keeps the greatest value as {@link Math#max} does, and of equal values the one with the least location. */
    static Op<Located> maxLocation() {
        return ValueOp.MAX_LOCATION.typed();
    }

    /** Adds without rounding, so the answer does not depend even on how the numbers are divided among members. */
    static Op<ExactSum> exactSum() {
        return ValueOp.EXACT_SUM.typed();
    }

    /**
     * As {@link #exactSum}, for arrays of sums, element by element. Arrays of different lengths fail the collection with
     * {@link CollectiveMismatchException}.
     */
    static Op<ExactSum[]> exactSums() {
        return ValueOp.EXACT_SUMS.typed();
    }
}
