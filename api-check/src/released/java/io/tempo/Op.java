package io.tempo;

import java.io.Serializable;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

@FunctionalInterface
public interface Op<T extends @Nullable Object> extends BinaryOperator<T>, Serializable {
    static <T> Op<T> sum() {
        throw null;
    }

    static <T> Op<T> product() {
        throw null;
    }

    static <T> Op<T> min() {
        throw null;
    }

    static <T> Op<T> max() {
        throw null;
    }

    static <T> Op<T> and() {
        throw null;
    }

    static <T> Op<T> or() {
        throw null;
    }

    static <T> Op<T> xor() {
        throw null;
    }

    static Op<Located> minLocation() {
        throw null;
    }

    static Op<Located> maxLocation() {
        throw null;
    }

    static Op<ExactSum> exactSum() {
        throw null;
    }
}
