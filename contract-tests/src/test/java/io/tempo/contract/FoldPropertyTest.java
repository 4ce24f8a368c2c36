package io.tempo.contract;

import io.tempo.ArraySpec;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Tag;
import java.lang.reflect.Array;
import java.util.Collections;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every collective against the serial fold, for seeded sizes, roots, types, lengths and operators. */
class FoldPropertyTest extends Contract {
    private static final Tag<Object> RESULT = Tag.of("result");

    @Test
    @FewSeeds(oneIn = 200)
    void everyCollectiveGivesTheSerialFold() {
        for (int i = 0; i < 2 * Operands.KINDS; i++) {
            int seed = i;
            SplittableRandom random = new SplittableRandom(~seed);
            int size = 1 + random.nextInt(random.nextBoolean() ? 5 : 20);
            int root = random.nextInt(size);
            Object expected = Operands.of(seed).fold(0, size);
            ArraySpec spec = seed / Operands.KINDS == 0
                    ? ArraySpec.of(size)
                    : ArraySpec.of(size).roundRobin();
            tempo.join(tempo.array(spec, self -> check(self, seed, root, expected)));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {31, 32, 33, 100, 1000})
    @FewSeeds(oneIn = 40)
    void theTreeOfALargeArrayIsTheSerialOne(int size) {
        int seed = Operands.KINDS - 1;
        Object expected = Operands.of(seed).fold(0, size);
        run(size, self -> check(self, seed, size / 2, expected));
    }

    private static void check(Member self, int seed, int root, Object expected) {
        Operands operands = Operands.of(seed);
        Object value = operands.valueOf().apply(self.index());
        Op<Object> op = operands.op();
        String where = " with seed " + seed;

        Operands.assertSame(self.allreduce(value, op), expected, "allreduce" + where);
        Operands.assertSame(self.reduce(root, value, op), self.index() == root ? expected : null, "reduce" + where);
        Operands.assertSame(self.bcast(root, value), operands.valueOf().apply(root), "bcast" + where);
        self.reduceTo(self.collection().at(root), RESULT, value, op);
        if (self.index() == root) {
            Operands.assertSame(self.receive(0, RESULT), expected, "reduceTo" + where);
        }
        Operands.assertSame(self.allreduceAsync(value, op).await(), expected, "allreduceAsync" + where);
        if (self.size() <= 100 && (!value.getClass().isArray() || Array.getLength(value) < 5000)) {
            int index = self.index();
            Operands.assertSame(self.scan(value, op), operands.fold(0, index + 1), "scan" + where);
            Operands.assertSame(
                    self.exscan(value, null, op), index == 0 ? null : operands.fold(0, index), "exscan" + where);
            Operands.assertSame(
                    self.reduceScatter(Collections.nCopies(self.size(), value), op), expected, "reduceScatter" + where);
        }
        Operands.assertSame(value, operands.valueOf().apply(self.index()), "the input" + where);
        if (value.getClass().isArray()) {
            self.allreduceInPlace(value, op);
            Operands.assertSame(value, expected, "allreduceInPlace" + where);
        }
    }
}
