package io.tempo.internal.team;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Op;
import io.tempo.spi.Strand;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The members run on one thread: each next one arrives while the one before it spins. */
class SpinAllreduceTest {
    private static final int NONE_LATE = -1;

    private record Operation(Object value, Op<?> op, boolean isInPlace) {}

    /** Returns each member's result. The member in slot {@code late} comes only after the others' spins have ended. */
    private static Object[] call(
            SpinAllreduce spin, int members, long number, int late, IntFunction<Operation> operationOf) {
        Object[] results = new Object[members];
        arriveFrom(0, spin, number, late, operationOf, results);
        if (late != NONE_LATE) {
            arriveFrom(late, spin, number, NONE_LATE, operationOf, results);
        }
        return results;
    }

    private static void arriveFrom(
            int slot, SpinAllreduce spin, long number, int late, IntFunction<Operation> operationOf, Object[] results) {
        if (slot == results.length || slot == late) {
            return;
        }
        boolean[] hasSpun = {false};
        Strand strand = (Strand) Proxy.newProxyInstance(
                Strand.class.getClassLoader(), new Class<?>[] {Strand.class}, (proxy, method, arguments) -> {
                    hasSpun[0] = true;
                    arriveFrom(slot + 1, spin, number, late, operationOf, results);
                    return ((BooleanSupplier) arguments[0]).getAsBoolean();
                });
        Operation operation = operationOf.apply(slot);
        results[slot] = spin.allreduce(strand, slot, number, operation.value, operation.op, operation.isInPlace);
        if (!hasSpun[0]) {
            arriveFrom(slot + 1, spin, number, late, operationOf, results);
        }
    }

    private static double serialSum(List<Double> values) {
        if (values.size() == 1) {
            return values.getFirst();
        }
        int mid = Integer.highestOneBit(values.size() - 1);
        return serialSum(values.subList(0, mid)) + serialSum(values.subList(mid, values.size()));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5, 7, 8})
    void allGetTheSerialSumOrAllFallBack(int members) {
        SpinAllreduce spin = new SpinAllreduce(members);
        Random random = new Random(members);
        int completed = 0;
        // The numbers pass 2^31, where their low half changes its sign.
        for (long number = Integer.MAX_VALUE - 150L; number < Integer.MAX_VALUE + 150L; number++) {
            List<Double> values = new ArrayList<>();
            random.doubles(members).forEach(value -> values.add(Math.pow(1e16, value) * random.nextGaussian()));
            int late = completed > 1 && random.nextInt(3) == 0 ? 1 + random.nextInt(members - 1) : NONE_LATE;
            Object[] results =
                    call(spin, members, number, late, slot -> new Operation(values.get(slot), Op.sum(), false));
            assertThat(results).containsOnly(late == NONE_LATE ? (Object) serialSum(values) : null);
            completed += late == NONE_LATE ? 1 : 0;
            assertThat(spin.completedBy(members - 1)).isEqualTo(completed);
        }
    }

    @Test
    void arraysAreReducedByElementIntoTheirOwnOrIntoNewOnes() {
        SpinAllreduce spin = new SpinAllreduce(3);
        int[][] own = {{Integer.MAX_VALUE, -1}, {1, -2}, {1, -3}};
        assertThat(call(spin, 3, 1, NONE_LATE, slot -> new Operation(own[slot], Op.min(), false)))
                .containsOnly((Object) new int[] {1, -3});
        assertThat(own[0]).containsExactly(Integer.MAX_VALUE, -1);
        call(spin, 3, 2, NONE_LATE, slot -> new Operation(own[slot], Op.sum(), true));
        assertThat(List.of(own)).containsOnly(new int[] {Integer.MIN_VALUE + 1, -6});
    }

    @Test
    void membersThatDifferInAnyPartOfTheCallAllFallBack() {
        SpinAllreduce spin = new SpinAllreduce(2);
        List<Operation> operations = List.of(
                new Operation(1L, Op.sum(), false),
                new Operation(1L, Op.max(), false),
                new Operation(1, Op.sum(), false),
                new Operation(new long[1], Op.sum(), false),
                new Operation(new long[1], Op.sum(), true),
                new Operation(new long[2], Op.sum(), true));
        long number = 0;
        for (Operation first : operations) {
            for (Operation second : operations) {
                Object[] results = call(spin, 2, ++number, NONE_LATE, slot -> slot == 0 ? first : second);
                assertThat(results).allMatch(result -> (result != null) == first.equals(second));
            }
        }
    }
}
