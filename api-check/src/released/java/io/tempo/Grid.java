package io.tempo;

import java.io.Serializable;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

public final class Grid implements Serializable {
    public static Grid of(int... extents) {
        throw null;
    }

    public static Grid balanced(int size, int dimensions) {
        throw null;
    }

    public Grid wrapped(int... dimensions) {
        throw null;
    }

    public int size() {
        throw null;
    }

    public int dimensions() {
        throw null;
    }

    public int extent(int dimension) {
        throw null;
    }

    public int[] coordinates(int index) {
        throw null;
    }

    public int index(int... coordinates) {
        throw null;
    }

    public OptionalInt neighbour(int index, int dimension, int steps) {
        throw null;
    }

    public boolean equals(@Nullable Object other) {
        throw null;
    }

    public int hashCode() {
        throw null;
    }

    public String toString() {
        throw null;
    }

    private Grid() {}
}
