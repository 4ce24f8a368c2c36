package io.tempo.benchmarks;

import java.math.MathContext;
import java.math.BigDecimal;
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

    static String rounded(double value) {
        return BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString();
    }

    static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    @Override
    public String toString() {
        return rounded(median()) + " (" + rounded(sorted[0]) + " to " + rounded(sorted[sorted.length - 1]) + ")";
    }
}
