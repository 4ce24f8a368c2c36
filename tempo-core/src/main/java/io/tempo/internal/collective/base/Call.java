package io.tempo.internal.collective.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tempo.Op;
import io.tempo.internal.bulk.Region;
import io.tempo.internal.bulk.Shape;
import io.tempo.internal.operator.BuiltInOp;
import io.tempo.internal.operator.ValueOp;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Array;
import java.util.StringJoiner;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the members must agree on in one collective call.
 *
 * @param kind the name of the method
 * @param root {@link #NONE} if the method has none
 * @param operator empty if the method has none
 * @param type the operand's {@link Class#getName}, or empty where members may differ in it
 * @param length an array operand's length, or {@link #NONE} where members may differ in it
 */
public record Call(String kind, int root, String operator, String type, int length) {
    public static final int NONE = -1;

    /** Begins a type that is given in words, and not as a class name. */
    private static final String DESCRIBED = " ";

    private static final String LIST = DESCRIBED + "list of ";
    private static final int MAX_SHAPES_CHARS = 120;

    public static Call described(String kind, String details) {
        return new Call(kind, NONE, details, "", NONE);
    }

    public static Call of(String kind, int root) {
        return new Call(kind, root, "", "", NONE);
    }

    /**
     * Describes a call whose members must also agree on the type and the length of {@code shape}, unless it is null.
     * That is a {@link Shape} or an operand.
     */
    public static Call of(String kind, int root, @Nullable Op<?> op, @Nullable Object shape) {
        String operator = op == null ? "" : nameOf(op);
        if (shape == null) {
            return new Call(kind, root, operator, "", NONE);
        }
        if (shape instanceof Shape elements) {
            return elements.isFlat()
                    ? new Call(
                            kind, root, operator, elements.kind().arrayClass().getName(), elements.length())
                    : new Call(kind, root, operator, DESCRIBED + elements.describe(), elements.length());
        }
        if (shape instanceof Object[]) {
            return new Call(
                    kind,
                    root,
                    operator,
                    DESCRIBED + requireNonNull(Region.of(shape)).shape().describe(),
                    NONE);
        }
        Class<?> type = shape.getClass();
        return new Call(kind, root, operator, type.getName(), type.isArray() ? Array.getLength(shape) : NONE);
    }

    /**
     * Describes a call that reduces each element of a list. Under a built-in operator the members must agree on the
     * type and length of each element.
     */
    public static Call ofEach(String kind, Op<?> op, @Nullable Object[] values) {
        if (!(op instanceof BuiltInOp builtIn)) {
            return of(kind, NONE, op, null);
        }
        StringJoiner joined = new StringJoiner(", ");
        for (Object value : values) {
            Object operand = builtIn.checkOperand(value);
            Region array = Region.of(operand);
            joined.add(
                    array == null
                            ? operand.getClass().getSimpleName()
                            : array.shape().describe());
        }
        String shapes = joined.toString();
        if (shapes.length() > MAX_SHAPES_CHARS) {
            shapes = shapes.substring(0, MAX_SHAPES_CHARS) + "... with digest "
                    + UUID.nameUUIDFromBytes(shapes.getBytes(UTF_8));
        }
        return new Call(kind, NONE, nameOf(op), LIST + shapes, NONE);
    }

    /** Tells whether every member must have entered the call before it can end on any node. */
    public boolean needsAll() {
        return root == NONE && !kind.endsWith("scan");
    }

    private static String nameOf(Op<?> op) {
        return op instanceof BuiltInOp || op instanceof ValueOp ? op.toString() : "an operator of its own";
    }

    // A record's own equals and hashCode are slow until they are compiled, and every call uses these.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Call call
                && root == call.root
                && length == call.length
                && kind.equals(call.kind)
                && operator.equals(call.operator)
                && type.equals(call.type);
    }

    @Override
    public int hashCode() {
        return ((kind.hashCode() * 31 + operator.hashCode()) * 31 + type.hashCode()) * 31 + root * 8191 + length;
    }

    @Override
    public String toString() {
        StringJoiner details = new StringJoiner(", ", kind + "(", ")");
        if (root != NONE) {
            details.add("root " + root);
        }
        if (type.startsWith(DESCRIBED)) {
            details.add(type.substring(DESCRIBED.length()));
        } else if (length != NONE) {
            details.add(ClassDesc.ofDescriptor(type).componentType().displayName() + "[" + length + "]");
        } else if (!type.isEmpty()) {
            details.add(ClassDesc.of(type).displayName());
        }
        if (!operator.isEmpty()) {
            details.add(operator);
        }
        return details.toString();
    }
}
