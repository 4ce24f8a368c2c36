package io.tempo.internal.collective;

import io.tempo.Op;
import io.tempo.internal.operator.BuiltInOp;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Array;
import java.util.StringJoiner;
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
    static final int NONE = -1;

    static Call of(String kind, int root) {
        return new Call(kind, root, "", "", NONE);
    }

    /** Describes a call whose members must also agree on the type and the length of {@code shape}, unless it is null. */
    static Call of(String kind, int root, @Nullable Op<?> op, @Nullable Object shape) {
        String operator = op == null ? "" : op instanceof BuiltInOp ? op.toString() : "an operator of its own";
        if (shape == null) {
            return new Call(kind, root, operator, "", NONE);
        }
        Class<?> type = shape.getClass();
        return new Call(kind, root, operator, type.getName(), type.isArray() ? Array.getLength(shape) : NONE);
    }

    @Override
    public String toString() {
        StringJoiner details = new StringJoiner(", ", kind + "(", ")");
        if (root != NONE) {
            details.add("root " + root);
        }
        if (length != NONE) {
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
