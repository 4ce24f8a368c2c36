package io.tempo;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Arranges the indices of a collection as a Cartesian grid, with the last dimension changing fastest. It is immutable,
 * and only does arithmetic: {@code grid.neighbour(self.index(), 0, -1)} is the member above in a grid of rows and
 * columns.
 */
public final class Grid implements Serializable {
    private static final long serialVersionUID = 1;

    /** The number of places along each dimension. */
    private final int[] extents;

    /** Whether each dimension wraps around. */
    private final boolean[] wraps;

    private Grid(int[] extents, boolean[] wraps) {
        this.extents = extents;
        this.wraps = wraps;
    }

    /** Returns a grid with these extents, which has edges in every dimension. */
    public static Grid of(int... extents) {
        double size = Arrays.stream(extents).asDoubleStream().reduce(1, (a, b) -> a * b);
        if (extents.length == 0 || Arrays.stream(extents).anyMatch(extent -> extent < 1) || size > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A grid needs extents of at least 1 whose product is an int, but got "
                    + Arrays.toString(extents) + ".");
        }
        return new Grid(extents.clone(), new boolean[extents.length]);
    }

    /** Returns a grid of exactly {@code size} places whose extents are as even as can be, the greatest first. */
    public static Grid balanced(int size, int dimensions) {
        if (size < 1 || dimensions < 1) {
            throw new IllegalArgumentException(
                    "A grid needs a place and a dimension, but got " + size + " and " + dimensions + ".");
        }
        int[] extents = new int[dimensions];
        factor(size, size, extents, 0);
        return of(extents);
    }

    /** Fills the extents from {@code dimension} on with the least factors of {@code rest}, none above {@code limit}. */
    private static boolean factor(int rest, int limit, int[] extents, int dimension) {
        if (dimension == extents.length - 1) {
            extents[dimension] = rest;
            return rest <= limit;
        }
        for (int extent = 1; extent <= Math.min(rest, limit); extent++) {
            if (rest % extent == 0 && factor(rest / extent, extent, extents, dimension + 1)) {
                extents[dimension] = extent;
                return true;
            }
        }
        return false;
    }

    /** Returns this grid with the given dimensions wrapping around, or all of them if none is given. */
    public Grid wrapped(int... dimensions) {
        boolean[] wrapping = wraps.clone();
        if (dimensions.length == 0) {
            Arrays.fill(wrapping, true);
        }
        for (int dimension : dimensions) {
            wrapping[check(dimension, extents.length, "dimension")] = true;
        }
        return new Grid(extents, wrapping);
    }

    /** Returns the number of places. */
    public int size() {
        return Arrays.stream(extents).reduce(1, (a, b) -> a * b);
    }

    /** Returns the number of dimensions. */
    public int dimensions() {
        return extents.length;
    }

    /** Returns the number of places along a dimension. */
    public int extent(int dimension) {
        return extents[check(dimension, extents.length, "dimension")];
    }

    /** Returns where an index lies. */
    public int[] coordinates(int index) {
        int rest = check(index, size(), "index");
        int[] coordinates = new int[extents.length];
        for (int dimension = extents.length - 1; dimension >= 0; dimension--) {
            coordinates[dimension] = rest % extents[dimension];
            rest /= extents[dimension];
        }
        return coordinates;
    }

    /** Returns the index at these coordinates. */
    public int index(int... coordinates) {
        if (coordinates.length != extents.length) {
            throw new IllegalArgumentException(
                    this + " takes " + extents.length + " coordinates, but got " + coordinates.length + ".");
        }
        int index = 0;
        for (int dimension = 0; dimension < extents.length; dimension++) {
            index = index * extents[dimension] + check(coordinates[dimension], extents[dimension], "coordinate");
        }
        return index;
    }

    /** Returns the index that lies {@code steps} away along a dimension, or nothing if that is past an edge. */
    public OptionalInt neighbour(int index, int dimension, int steps) {
        int extent = extent(dimension);
        int[] coordinates = coordinates(index);
        long moved = (long) coordinates[dimension] + steps;
        if (!wraps[dimension] && (moved < 0 || moved >= extent)) {
            return OptionalInt.empty();
        }
        coordinates[dimension] = Math.floorMod(moved, extent);
        return OptionalInt.of(index(coordinates));
    }

    /**
     * Returns the index that lies {@code steps[d]} away along each dimension {@code d}, or nothing if that is past an
     * edge. So {@code neighbourAt(index, -1, 1)} is the diagonal neighbour above and to the right.
     */
    public OptionalInt neighbourAt(int index, int... steps) {
        if (steps.length != extents.length) {
            throw new IllegalArgumentException(
                    this + " takes " + extents.length + " numbers of steps, but got " + steps.length + ".");
        }
        OptionalInt reached = OptionalInt.of(index);
        for (int dimension = 0; dimension < steps.length && reached.isPresent(); dimension++) {
            reached = neighbour(reached.getAsInt(), dimension, steps[dimension]);
        }
        return reached;
    }

    /**
     * Returns the other indices that are at most one step away along every dimension, in ascending order: up to 8 in two
     * dimensions, and 26 in three. Each is there once, even if a short dimension wraps around to it from both sides.
     */
    public List<Integer> neighbours(int index) {
        Set<Integer> reached = new TreeSet<>(Set.of(index));
        for (int dimension = 0; dimension < extents.length; dimension++) {
            for (int from : List.copyOf(reached)) {
                neighbour(from, dimension, -1).ifPresent(reached::add);
                neighbour(from, dimension, 1).ifPresent(reached::add);
            }
        }
        reached.remove(index);
        return List.copyOf(reached);
    }

    private int check(int value, int end, String role) {
        if (value < 0 || value >= end) {
            throw new IllegalArgumentException(
                    "The " + role + " " + value + " is outside 0 to " + (end - 1) + " in " + this + ".");
        }
        return value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Grid grid && Arrays.equals(extents, grid.extents) && Arrays.equals(wraps, grid.wraps);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(extents) + Arrays.hashCode(wraps);
    }

    @Override
    public String toString() {
        return IntStream.range(0, extents.length)
                .mapToObj(dimension -> extents[dimension] + (wraps[dimension] ? " wrapped" : ""))
                .collect(Collectors.joining(" x ", "Grid(", ")"));
    }
}
