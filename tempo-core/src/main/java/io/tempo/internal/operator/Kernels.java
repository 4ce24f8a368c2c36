package io.tempo.internal.operator;

import io.tempo.internal.codec.value.PrimitiveArray;

/**
 * The arithmetic of the built-in operators. Each type and operator has a loop of its own, with one index for all three
 * arrays, because that is the form that the JIT turns into vector instructions.
 */
@SuppressWarnings("ShortCircuitBoolean")
final class Kernels {
    private Kernels() {}

    static Object combineBoxes(BuiltInOp op, Object left, Object right) {
        if (left instanceof Double value) {
            return combine(op, value.doubleValue(), (double) right);
        }
        if (left instanceof Float value) {
            return combine(op, value.floatValue(), (float) right);
        }
        if (left instanceof Long value) {
            return combine(op, value.longValue(), (long) right);
        }
        if (left instanceof Integer value) {
            return combine(op, value.intValue(), (int) right);
        }
        return combine(op, (boolean) left, (boolean) right);
    }

    static long combineBits(BuiltInOp op, PrimitiveArray kind, long left, long right) {
        if (kind == PrimitiveArray.DOUBLES) {
            return Double.doubleToRawLongBits(
                    combine(op, Double.longBitsToDouble(left), Double.longBitsToDouble(right)));
        }
        return kind == PrimitiveArray.LONGS ? combine(op, left, right) : combine(op, (int) left, (int) right);
    }

    static void combineArrays(BuiltInOp op, Object left, Object right, Object result, int from, int to) {
        switch (left) {
            case double[] values -> combine(op, values, (double[]) right, (double[]) result, from, to);
            case float[] values -> combine(op, values, (float[]) right, (float[]) result, from, to);
            case long[] values -> combine(op, values, (long[]) right, (long[]) result, from, to);
            case int[] values -> combine(op, values, (int[]) right, (int[]) result, from, to);
            case boolean[] values -> combine(op, values, (boolean[]) right, (boolean[]) result, from, to);
            default -> throw unchecked(op);
        }
    }

    private static double combine(BuiltInOp op, double a, double b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            default -> throw unchecked(op);
        };
    }

    private static void combine(BuiltInOp op, double[] a, double[] b, double[] result, int from, int to) {
        switch (op) {
            case SUM -> {
                for (int i = from; i < to; i++) result[i] = a[i] + b[i];
            }
            case PRODUCT -> {
                for (int i = from; i < to; i++) result[i] = a[i] * b[i];
            }
            case MIN -> {
                for (int i = from; i < to; i++) result[i] = Math.min(a[i], b[i]);
            }
            case MAX -> {
                for (int i = from; i < to; i++) result[i] = Math.max(a[i], b[i]);
            }
            default -> throw unchecked(op);
        }
    }

    private static float combine(BuiltInOp op, float a, float b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            default -> throw unchecked(op);
        };
    }

    private static void combine(BuiltInOp op, float[] a, float[] b, float[] result, int from, int to) {
        switch (op) {
            case SUM -> {
                for (int i = from; i < to; i++) result[i] = a[i] + b[i];
            }
            case PRODUCT -> {
                for (int i = from; i < to; i++) result[i] = a[i] * b[i];
            }
            case MIN -> {
                for (int i = from; i < to; i++) result[i] = Math.min(a[i], b[i]);
            }
            case MAX -> {
                for (int i = from; i < to; i++) result[i] = Math.max(a[i], b[i]);
            }
            default -> throw unchecked(op);
        }
    }

    private static long combine(BuiltInOp op, long a, long b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
        };
    }

    private static void combine(BuiltInOp op, long[] a, long[] b, long[] result, int from, int to) {
        switch (op) {
            case SUM -> {
                for (int i = from; i < to; i++) result[i] = a[i] + b[i];
            }
            case PRODUCT -> {
                for (int i = from; i < to; i++) result[i] = a[i] * b[i];
            }
            case MIN -> {
                for (int i = from; i < to; i++) result[i] = Math.min(a[i], b[i]);
            }
            case MAX -> {
                for (int i = from; i < to; i++) result[i] = Math.max(a[i], b[i]);
            }
            case AND -> {
                for (int i = from; i < to; i++) result[i] = a[i] & b[i];
            }
            case OR -> {
                for (int i = from; i < to; i++) result[i] = a[i] | b[i];
            }
            case XOR -> {
                for (int i = from; i < to; i++) result[i] = a[i] ^ b[i];
            }
        }
    }

    private static int combine(BuiltInOp op, int a, int b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
        };
    }

    private static void combine(BuiltInOp op, int[] a, int[] b, int[] result, int from, int to) {
        switch (op) {
            case SUM -> {
                for (int i = from; i < to; i++) result[i] = a[i] + b[i];
            }
            case PRODUCT -> {
                for (int i = from; i < to; i++) result[i] = a[i] * b[i];
            }
            case MIN -> {
                for (int i = from; i < to; i++) result[i] = Math.min(a[i], b[i]);
            }
            case MAX -> {
                for (int i = from; i < to; i++) result[i] = Math.max(a[i], b[i]);
            }
            case AND -> {
                for (int i = from; i < to; i++) result[i] = a[i] & b[i];
            }
            case OR -> {
                for (int i = from; i < to; i++) result[i] = a[i] | b[i];
            }
            case XOR -> {
                for (int i = from; i < to; i++) result[i] = a[i] ^ b[i];
            }
        }
    }

    private static boolean combine(BuiltInOp op, boolean a, boolean b) {
        return switch (op) {
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            default -> throw unchecked(op);
        };
    }

    private static void combine(BuiltInOp op, boolean[] a, boolean[] b, boolean[] result, int from, int to) {
        switch (op) {
            case AND -> {
                for (int i = from; i < to; i++) result[i] = a[i] & b[i];
            }
            case OR -> {
                for (int i = from; i < to; i++) result[i] = a[i] | b[i];
            }
            case XOR -> {
                for (int i = from; i < to; i++) result[i] = a[i] ^ b[i];
            }
            default -> throw unchecked(op);
        }
    }

    private static AssertionError unchecked(BuiltInOp op) {
        return new AssertionError("An operand of " + op + " was not checked.");
    }
}
