package io.tempo.internal.operator;

import io.tempo.Op;
import io.tempo.internal.bulk.Arguments;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.codec.value.PrimitiveArray;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An operator that Tempo knows, and so can compare between members and apply to a part of an array. */
public enum BuiltInOp implements Op<Object> {
    SUM,
    PRODUCT,
    MIN,
    MAX,
    AND,
    OR,
    XOR;

    private final String label = "Op." + name().toLowerCase(Locale.ROOT) + "()";

    @SuppressWarnings("unchecked") // The operand's type is checked when it is used.
    public <T> Op<T> typed() {
        return (Op<T>) this;
    }

    private boolean isBitwise() {
        return this == AND || this == OR || this == XOR;
    }

    /**
     * Tells whether such operands give the same bits in any order of combining. Floating-point sums and products do
     * not, because they round.
     */
    public boolean isExactFor(Object operand) {
        return (this != SUM && this != PRODUCT)
                || operand instanceof Integer
                || operand instanceof int[]
                || operand instanceof Long
                || operand instanceof long[];
    }

    /** Returns {@code value}, or throws {@link IllegalArgumentException} if this operator does not take its type. */
    public Object checkOperand(@Nullable Object value) {
        Region rows = value instanceof Object[] ? Region.of(value) : null;
        if (value != null && takes(rows != null ? rows.shape().kind().newArray(0) : value)) {
            return value;
        }
        throw new IllegalArgumentException(this + " takes "
                + (isBitwise() ? "int, long or boolean" : "int, long, float or double")
                + ", boxed, as a primitive array or as a rectangular array of those, but got "
                + Arguments.describe(value)
                + ". For other values, pass an operator of your own.");
    }

    /** Tells whether the operator applies to this boxed number or plain array. */
    public boolean takes(Object value) {
        if (value instanceof Double
                || value instanceof double[]
                || value instanceof Float
                || value instanceof float[]) {
            return !isBitwise();
        }
        if (value instanceof Boolean || value instanceof boolean[]) {
            return isBitwise();
        }
        return value instanceof Integer || value instanceof int[] || value instanceof Long || value instanceof long[];
    }

    /** Combines two values into a new one. */
    @Override
    public Object apply(Object left, Object right) {
        if (checkOperand(left).getClass() != checkOperand(right).getClass()) {
            throw new IllegalArgumentException(
                    this + " cannot combine a " + left.getClass().getTypeName() + " with a "
                            + right.getClass().getTypeName() + ".");
        }
        if (!left.getClass().isArray()) {
            return Kernels.combineBoxes(this, left, right);
        }
        int length = Array.getLength(left);
        if (length != Array.getLength(right)) {
            throw new IllegalArgumentException(
                    this + " cannot combine arrays of lengths " + length + " and " + Array.getLength(right) + ".");
        }
        Object result = Array.newInstance(left.getClass().getComponentType(), length);
        if (result instanceof Object[] rows) {
            Arrays.setAll(rows, row -> apply(((Object[]) left)[row], ((Object[]) right)[row]));
        } else {
            combine(left, right, result, 0, length);
        }
        return result;
    }

    /** Combines the elements in [from, to) of two checked primitive arrays of one type. {@code result} may be either of them. */
    public void combine(Object left, Object right, Object result, int from, int to) {
        Kernels.combineArrays(this, left, right, result, from, to);
    }

    /** Combines two ints, two longs or the bits of two doubles. */
    public long combineBits(PrimitiveArray kind, long left, long right) {
        return Kernels.combineBits(this, kind, left, right);
    }

    @SuppressWarnings("EnumOrdinal") // It never leaves this JVM.
    public int code() {
        return ordinal();
    }

    @Override
    public String toString() {
        return label;
    }
}
