package io.tempo.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/** Several measurements of one thing. */
final class Figures {
    private final double[] sorted;

    Figures(double... values) {
        sorted = Arrays.stream(values).sorted().toArray();
    }

    double median() {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    double lowest() {
        return sorted[0];
    }

    double highest() {
        return sorted[sorted.length - 1];
    }

    static String rounded(double value) {
        return BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString();
    }

    static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    @Override
    public String toString() {
        return rounded(median()) + " (" + rounded(lowest()) + " to " + rounded(highest()) + ")";
    }
}
