package io.tempo.internal.codec.value;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Tag;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FingerprintTest {
    private record Point(int x, int y) {}

    private static final class Holder {
        private final Object held;

        Holder(Object held) {
            this.held = held;
        }

        @Override
        public String toString() {
            return "holder of " + held;
        }
    }

    private static long of(Object value) {
        return Fingerprint.of(value, object -> null);
    }

    @Test
    void theOrderOfASetOrAMapDoesNotCount() {
        assertThat(of(new LinkedHashSet<>(List.of("a", "b", "c"))))
                .isEqualTo(of(new LinkedHashSet<>(List.of("c", "a", "b"))));
        TreeMap<String, Integer> map = new TreeMap<>(Map.of("a", 1, "b", 2));
        assertThat(of(map)).isEqualTo(of(map.descendingMap()));
    }

    @Test
    void objectsWithNoEqualsAreComparedByTheirFields() {
        assertThat(of(new Holder(new double[] {1, 2}))).isEqualTo(of(new Holder(new double[] {1, 2})));
    }

    @Test
    void valuesThatDifferInOnePlaceGetDifferentHashes() {
        Stream<Object> values = Stream.of(
                List.of(1, 2),
                List.of(2, 1),
                Set.of(1, 4),
                Set.of(2, 3),
                Map.of(1, 2),
                Map.of(2, 1),
                new Point(1, 2),
                new Point(2, 1),
                new Holder(new double[] {1, 2}),
                new Holder(new double[] {1, 3}),
                Tag.of("a"),
                Tag.of("a").at(0));

        assertThat(values.map(FingerprintTest::of)).doesNotHaveDuplicates();
    }

    @Test
    void theCallerCanSupplyTheHashOfAnObject() {
        Function<Object, Long> byX = object -> object instanceof Point point ? Long.valueOf(point.x()) : null;

        assertThat(Fingerprint.of(List.of(new Point(1, 2)), byX))
                .isEqualTo(Fingerprint.of(List.of(new Point(1, 3)), byX))
                .isNotEqualTo(Fingerprint.of(List.of(new Point(2, 2)), byX));
    }

    @Test
    void aCycleOrAVeryDeepValueHashesToZero() {
        Object[] cycle = {"a", null};
        cycle[1] = cycle;
        Object deep = "a";
        for (int depth = 0; depth < 100_000; depth++) {
            deep = new Holder(deep);
        }

        assertThat(of(cycle)).isZero();
        assertThat(of(deep)).isZero();
    }

    @Test
    void aPartThatIsSharedManyTimesIsVisitedOnce() {
        AtomicInteger visits = new AtomicInteger();
        Object doubled = "a";
        for (int depth = 0; depth < 20; depth++) {
            doubled = new Object[] {doubled, doubled};
        }

        long hash = Fingerprint.of(doubled, object -> {
            visits.incrementAndGet();
            return null;
        });

        assertThat(hash).isNotZero();
        assertThat(visits).hasValue(20);
    }
}
