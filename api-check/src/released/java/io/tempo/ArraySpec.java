package io.tempo;

import java.util.function.IntUnaryOperator;

public final class ArraySpec {
    public static ArraySpec of(int size) {
        throw null;
    }

    public ArraySpec named(String newName) {
        throw null;
    }

    public ArraySpec roundRobin() {
        throw null;
    }

    public ArraySpec placedBy(IntUnaryOperator nodeOfIndex) {
        throw null;
    }

    public int size() {
        throw null;
    }

    public String name() {
        throw null;
    }

    public IntUnaryOperator placement(int nodes) {
        throw null;
    }

    private ArraySpec() {}
}
