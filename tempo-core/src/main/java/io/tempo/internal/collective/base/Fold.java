package io.tempo.internal.collective.base;

import static java.util.Objects.requireNonNull;

import io.tempo.internal.codec.Codec;
import io.tempo.internal.codec.value.PrimitiveArray;
import io.tempo.internal.operator.BuiltInOp;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A partial result of a reduction. Every reduction combines the members' values along one fixed binary tree, which
 * {@link io.tempo.Member} defines as {@code fold(0, size)}. This class holds the values of some subtrees, in index
 * order. It combines two subtrees only if they are siblings, so the order in which they arrive cannot change the
 * answer.
 */
public final class Fold {
    private static final int BOUNDS_BYTES = 2 * Integer.BYTES;
    private static final Comparator<Subtree> BY_START = (left, right) -> Integer.compare(left.lo, right.lo);

    private final int size;
    private final Combiner combiner;
    private List<Subtree> subtrees = new ArrayList<>();

    /** The value of {@code fold(lo, hi)}. */
    public record Subtree(int lo, int hi, @Nullable Object value) {}

    /** Applies the operator. It may change either operand. */
    public interface Combiner {
        @Nullable
        Object combine(int leftLo, @Nullable Object left, @Nullable Object right);
    }

    public Fold(int size, Combiner combiner) {
        this.size = size;
        this.combiner = combiner;
    }

    /** Returns a built-in operator as a combiner, which overwrites its left operand if that is a primitive array. */
    public static Combiner overwritingLeft(BuiltInOp op) {
        return (leftLo, left, right) -> {
            if (PrimitiveArray.of(requireNonNull(left)) == null) {
                return op.apply(left, requireNonNull(right));
            }
            op.combine(left, requireNonNull(right), left, 0, Array.getLength(left));
            return left;
        };
    }

    /** Returns a fold of the same subtrees that uses another combiner. */
    public Fold with(Combiner other) {
        Fold fold = new Fold(size, other);
        fold.subtrees.addAll(subtrees);
        return fold;
    }

    /** Returns a fold of the elements in [from, to) of this one's arrays, copied into arrays from {@code ofLength}. */
    public Fold slice(int from, int to, IntFunction<Object> ofLength) {
        Fold fold = new Fold(size, combiner);
        for (Subtree subtree : subtrees) {
            Object slice = ofLength.apply(to - from);
            System.arraycopy(requireNonNull(subtree.value), from, slice, 0, to - from);
            fold.subtrees.add(new Subtree(subtree.lo, subtree.hi, slice));
        }
        return fold;
    }

    /** Adds a subtree whose members come after all that this fold holds. */
    public void append(int lo, int hi, @Nullable Object value) {
        while (!subtrees.isEmpty() && areSiblings(subtrees.getLast(), lo, hi)) {
            Subtree left = subtrees.removeLast();
            lo = left.lo;
            value = combiner.combine(lo, left.value, value);
        }
        subtrees.add(new Subtree(lo, hi, value));
    }

    private boolean areSiblings(Subtree left, int lo, int hi) {
        // A subtree with a right neighbour is full, so this is a power of two.
        long parentWidth = 2L * (left.hi - left.lo);
        return left.hi == lo && (left.lo & (parentWidth - 1)) == 0 && hi == Math.min(size, left.lo + parentWidth);
    }

    /** Adds subtrees in any order. None may overlap one that this fold holds. */
    public void merge(List<Subtree> others) {
        List<Subtree> all = subtrees;
        all.addAll(others);
        all.sort(BY_START);
        subtrees = new ArrayList<>();
        all.forEach(subtree -> append(subtree.lo, subtree.hi, subtree.value));
    }

    public void clear() {
        subtrees.clear();
    }

    public List<Subtree> subtrees() {
        return subtrees;
    }

    /** Returns {@code fold(0, size)}, once every member's value has been added. */
    public @Nullable Object result() {
        Subtree whole = subtrees.getFirst();
        if (whole.lo != 0 || whole.hi != size) {
            throw new AssertionError("The fold of " + size + " members is incomplete.");
        }
        return whole.value;
    }

    /** Returns the bounds of all subtrees as one part, and then each value. */
    public byte[][] encode(Codec codec) {
        byte[][] parts = new byte[1 + subtrees.size()][];
        parts[0] = encodeBounds();
        for (int subtree = 0; subtree < subtrees.size(); subtree++) {
            parts[1 + subtree] = codec.encode(subtrees.get(subtree).value);
        }
        return parts;
    }

    @SuppressWarnings("ByteBufferBackingArray")
    public byte[] encodeBounds() {
        ByteBuffer bounds = ByteBuffer.allocate(BOUNDS_BYTES * subtrees.size());
        for (int subtree = 0; subtree < subtrees.size(); subtree++) {
            bounds.putInt(subtrees.get(subtree).lo).putInt(subtrees.get(subtree).hi);
        }
        return bounds.array();
    }

    public static List<Subtree> decode(Codec codec, byte[][] parts) {
        return decode(parts[0], subtree -> codec.decode(parts[1 + subtree]));
    }

    /** Pairs the bounds from {@link #encodeBounds} with the value of each subtree. */
    public static List<Subtree> decode(byte[] encodedBounds, IntFunction<@Nullable Object> valueOf) {
        ByteBuffer bounds = ByteBuffer.wrap(encodedBounds);
        List<Subtree> decoded = new ArrayList<>();
        for (int subtree = 0; bounds.hasRemaining(); subtree++) {
            decoded.add(new Subtree(bounds.getInt(), bounds.getInt(), valueOf.apply(subtree)));
        }
        return decoded;
    }

    /** Returns the number of subtrees whose bounds these are. */
    public static int countIn(byte[] encodedBounds) {
        return encodedBounds.length / BOUNDS_BYTES;
    }
}
