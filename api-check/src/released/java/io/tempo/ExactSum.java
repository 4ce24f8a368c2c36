package io.tempo;

import java.io.Serializable;

public final class ExactSum implements Serializable {
    public ExactSum() {}

    public static ExactSum of(double... values) {
        throw null;
    }

    public ExactSum add(double value) {
        throw null;
    }

    public ExactSum add(ExactSum other) {
        throw null;
    }

    public double doubleValue() {
        throw null;
    }

    public String toString() {
        throw null;
    }
}
