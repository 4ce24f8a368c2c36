package io.tempo;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.address.Placement;
import java.io.Serializable;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/**
 * The size, name and placement of an array, as in {@code ArraySpec.of(64).named("grid").roundRobin()}. It is immutable.
 *
 * <p>The placement never changes a result. The default, one range of members on each node, makes reductions of
 * floating-point numbers cheapest.
 */
public final class ArraySpec {
    private interface Placer extends IntFunction<Placement>, Serializable {}

    private final int size;
    private final String name;
    private final Placer placer;

    private ArraySpec(int size, String name, Placer placer) {
        this.size = size;
        this.name = name;
        this.placer = placer;
    }

    /** Describes an array with one range of members on each node. */
    public static ArraySpec of(int size) {
        if (size < 1) {
            throw new IllegalArgumentException("An array needs at least one member, but its size is " + size + ".");
        }
        return new ArraySpec(size, "", nodes -> new Placement.Blocks(size, nodes));
    }

    /** Gives the array a name for error messages and traces. It need not be unique. */
    public ArraySpec named(String newName) {
        return new ArraySpec(size, requireNonNull(newName, "name"), placer);
    }

    /** Puts member {@code i} on node {@code i % nodes}. */
    public ArraySpec roundRobin() {
        int members = size;
        return new ArraySpec(size, name, nodes -> new Placement.RoundRobin(members, nodes));
    }

    /**
     * Puts each member on the node that the function gives for its index. It runs in the chare that makes the array.
     */
    public ArraySpec placedBy(IntUnaryOperator nodeOfIndex) {
        requireNonNull(nodeOfIndex, "nodeOfIndex");
        int members = size;
        return new ArraySpec(size, name, nodes -> Placement.Runs.of(members, nodes, nodeOfIndex));
    }

    /** Returns the number of members. */
    public int size() {
        return size;
    }

    /** Returns the name, which is empty if none was given. */
    public String name() {
        return name;
    }

    /** Returns, for a job of this many nodes, the function from a member's index to its node. */
    public IntUnaryOperator placement(int nodes) {
        return placer.apply(nodes);
    }
}
