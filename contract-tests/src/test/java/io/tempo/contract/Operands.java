package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Op;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;

/**
 * One random reduction, the same on every member for one seed.
 *
 * @param oracle what {@code op} should do, written without it
 */
record Operands(Op<Object> op, BinaryOperator<Object> oracle, IntFunction<Object> valueOf) {
    private static final int[] LENGTHS = {0, 1, 3, 64, 4097, 20_001};

    private record Rule(Class<?> type, Op<Object> op, BinaryOperator<Object> oracle) {}

    private static final List<Rule> RULES = List.of(
            new Rule(double.class, Op.sum(), (a, b) -> (double) a + (double) b),
            new Rule(double.class, Op.product(), (a, b) -> (double) a * (double) b),
            new Rule(double.class, Op.min(), (a, b) -> Math.min((double) a, (double) b)),
            new Rule(double.class, Op.max(), (a, b) -> Math.max((double) a, (double) b)),
            new Rule(float.class, Op.sum(), (a, b) -> (float) a + (float) b),
            new Rule(float.class, Op.product(), (a, b) -> (float) a * (float) b),
            new Rule(float.class, Op.min(), (a, b) -> Math.min((float) a, (float) b)),
            new Rule(float.class, Op.max(), (a, b) -> Math.max((float) a, (float) b)),
            new Rule(long.class, Op.sum(), (a, b) -> (long) a + (long) b),
            new Rule(long.class, Op.product(), (a, b) -> (long) a * (long) b),
            new Rule(long.class, Op.min(), (a, b) -> Math.min((long) a, (long) b)),
            new Rule(long.class, Op.max(), (a, b) -> Math.max((long) a, (long) b)),
            new Rule(long.class, Op.and(), (a, b) -> (long) a & (long) b),
            new Rule(long.class, Op.or(), (a, b) -> (long) a | (long) b),
            new Rule(long.class, Op.xor(), (a, b) -> (long) a ^ (long) b),
            new Rule(int.class, Op.sum(), (a, b) -> (int) a + (int) b),
            new Rule(int.class, Op.product(), (a, b) -> (int) a * (int) b),
            new Rule(int.class, Op.min(), (a, b) -> Math.min((int) a, (int) b)),
            new Rule(int.class, Op.max(), (a, b) -> Math.max((int) a, (int) b)),
            new Rule(int.class, Op.and(), (a, b) -> (int) a & (int) b),
            new Rule(int.class, Op.or(), (a, b) -> (int) a | (int) b),
            new Rule(int.class, Op.xor(), (a, b) -> (int) a ^ (int) b),
            new Rule(boolean.class, Op.and(), (a, b) -> (boolean) a && (boolean) b),
            new Rule(boolean.class, Op.or(), (a, b) -> (boolean) a || (boolean) b),
            new Rule(boolean.class, Op.xor(), (a, b) -> (boolean) a ^ (boolean) b));

    /** This many seeds in a row cover every built-in operator on every type, both boxed and as an array. */
    static final int KINDS = 2 * RULES.size() + 2;

    static Operands of(int seed) {
        int kind = seed % KINDS;
        int length = LENGTHS[new SplittableRandom(seed).nextInt(LENGTHS.length)];
        if (kind == KINDS - 1) {
            // This operator's result spells out the whole tree, so any other order or grouping gives another result.
            Op<Object> brackets = (a, b) -> "(" + a + " " + b + ")";
            return new Operands(brackets, brackets, String::valueOf);
        }
        if (kind == KINDS - 2) {
            BinaryOperator<Object> subtract = elementwise((a, b) -> (long) a - 3 * (long) b);
            return new Operands(subtract::apply, subtract, index -> array(long.class, length, seed, index));
        }
        Rule rule = RULES.get(kind / 2);
        return kind % 2 == 0
                ? new Operands(rule.op, rule.oracle, index -> Array.get(array(rule.type, 1, seed, index), 0))
                : new Operands(rule.op, elementwise(rule.oracle), index -> array(rule.type, length, seed, index));
    }

    Object fold(int lo, int hi) {
        return SerialFold.of(lo, hi, valueOf, oracle);
    }

    /** Compares as {@link Double#equals} does, and quickly. */
    static void assertSame(Object actual, Object expected, String what) {
        if (!Objects.deepEquals(actual, expected)) {
            assertThat(actual).as(what).isEqualTo(expected);
            throw new AssertionError(what + " differs in its bits");
        }
    }

    private static BinaryOperator<Object> elementwise(BinaryOperator<Object> op) {
        return (a, b) -> {
            Object result = Array.newInstance(a.getClass().getComponentType(), Array.getLength(a));
            for (int i = 0; i < Array.getLength(a); i++) {
                Array.set(result, i, op.apply(Array.get(a, i), Array.get(b, i)));
            }
            return result;
        };
    }

    private static Object array(Class<?> type, int length, int seed, int index) {
        SplittableRandom random = new SplittableRandom(1_000_003L * seed + index);
        Object array = Array.newInstance(type, length);
        for (int i = 0; i < length; i++) {
            // Widely different sizes, so that a sum depends on its order.
            double real = Math.scalb(random.nextDouble(-1, 1), random.nextInt(-12, 12));
            switch (array) {
                case double[] doubles -> doubles[i] = real;
                case float[] floats -> floats[i] = (float) real;
                case long[] longs -> longs[i] = random.nextLong();
                case int[] ints -> ints[i] = random.nextInt();
                default -> Array.setBoolean(array, i, random.nextBoolean());
            }
        }
        return array;
    }
}
