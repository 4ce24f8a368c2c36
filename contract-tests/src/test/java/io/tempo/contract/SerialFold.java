package io.tempo.contract;

import java.util.function.BinaryOperator;
import java.util.function.IntFunction;

/** The oracle for every reduction: the fold as {@link Member} defines it, in one thread. */
final class SerialFold {
    private SerialFold() {}

    static <T> T of(int lo, int hi, IntFunction<T> valueOf, BinaryOperator<T> op) {
        if (hi - lo == 1) {
            return valueOf.apply(lo);
        }
        int mid = lo + Integer.highestOneBit(hi - lo - 1);
        return op.apply(of(lo, mid, valueOf, op), of(mid, hi, valueOf, op));
    }
}
