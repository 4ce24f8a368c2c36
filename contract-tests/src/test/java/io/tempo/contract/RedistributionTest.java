package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.CollectionProxy;
import io.tempo.CollectiveMismatchException;
import io.tempo.Layout;
import io.tempo.Match;
import io.tempo.Redistribution;
import io.tempo.Tag;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedistributionTest extends Contract {
    private static final Tag<CollectionProxy> PARTNERS = Tag.of("partners");
    private static final long[] LENGTHS = {0, 1, 5, 10, 97};

    private static long[] elementsOf(Layout layout, int owner) {
        return LongStream.range(0, layout.length())
                .filter(offset -> layout.ownerOf(offset) == owner)
                .toArray();
    }

    private static List<Layout> layouts(long length, int owners) {
        long[] counts = new long[owners];
        new SplittableRandom(owners).ints(length, 0, owners).forEach(owner -> counts[owner / 2 * 2]++);
        return List.of(
                Layout.block(length, owners),
                Layout.blockCyclic(length, owners, 1 + owners % 3),
                Layout.counts(counts));
    }

    private static List<Redistribution> plans(int m, int n) {
        return Arrays.stream(LENGTHS)
                .boxed()
                .flatMap(length -> layouts(length, m).stream()
                        .flatMap(from -> layouts(length, n).stream().map(to -> Redistribution.plan(from, to))))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7})
    @FewSeeds(oneIn = 20)
    void elementsGoFromMOwnersToNAndBackTwiceRunning(int m) {
        for (int n = 1; n <= 7; n++) {
            List<Redistribution> plans = n % 3 == m % 3
                    ? plans(m, n)
                    : plans(m, n).stream()
                            .filter(plan -> plan.to()
                                            .equals(Layout.block(
                                                    plan.to().length(),
                                                    plan.to().owners()))
                                    && plan.from()
                                            .equals(Layout.block(plan.from().length(), m)))
                            .toList();
            ArrayProxy consumers = tempo.array(n, self -> {
                CollectionProxy producers = self.receive(PARTNERS);
                for (Redistribution plan : plans) {
                    for (int round = 0; round < 2; round++) {
                        long[] own = new long[(int) plan.to().count(self.index())];
                        plan.receive(self, producers, own);
                        assertThat(own).isEqualTo(elementsOf(plan.to(), self.index()));
                        Redistribution.plan(plan.to(), plan.from()).send(self, producers, own);
                    }
                }
                assertThat(self.probe(Match.any())).isFalse();
            });
            ArrayProxy producers = tempo.array(m, self -> {
                for (Redistribution plan : plans) {
                    long[] own = elementsOf(plan.from(), self.index());
                    plan.send(self, consumers, own);
                    plan.send(self, consumers, own);
                }
                for (Redistribution plan : plans) {
                    for (int round = 0; round < 2; round++) {
                        long[] back = new long[(int) plan.from().count(self.index())];
                        Redistribution.plan(plan.to(), plan.from()).receive(self, consumers, back);
                        assertThat(back).isEqualTo(elementsOf(plan.from(), self.index()));
                    }
                }
            });
            tempo.sendAll(consumers, PARTNERS, producers);
            tempo.join(consumers);
            tempo.join(producers);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 7})
    @FewSeeds(oneIn = 10)
    void withinOneCollectionTheSourceIsFreeOnReturn(int size) {
        run(size, self -> {
            for (Redistribution plan : plans(size, size)) {
                long[] source = elementsOf(plan.from(), self.index());
                long[] target = new long[(int) plan.to().count(self.index())];
                plan.run(self, source, target);
                Arrays.fill(source, -1);
                assertThat(target).isEqualTo(elementsOf(plan.to(), self.index()));
            }
        });
    }

    @Test
    void aWrongArrayOrAnotherPlanIsAnError() {
        Redistribution plan = Redistribution.plan(Layout.counts(4, 0), Layout.counts(0, 4));
        run(
                2,
                self -> assertThatThrownBy(() -> plan.run(self, new int[3], new int[3]))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("int[3]"));
        assertThat(failureOf(2, self -> {
                    if (self.index() == 0) {
                        Redistribution.plan(Layout.counts(4, 0), Layout.counts(1, 3))
                                .run(self, new int[4], new int[1]);
                    } else {
                        plan.run(self, new int[0], new int[4]);
                    }
                }))
                .hasCauseInstanceOf(CollectiveMismatchException.class);
    }

    @Test
    void plansThatDifferAreFoundEvenIfNoPieceShowsIt() {
        assertThat(failureOf(2, self -> {
                    Layout to = self.index() == 0 ? Layout.counts(2, 2) : Layout.counts(3, 1);
                    Redistribution.plan(Layout.counts(2, 2), to)
                            .run(self, new int[2], new int[(int) to.count(self.index())]);
                }))
                .hasCauseInstanceOf(CollectiveMismatchException.class)
                .hasMessageContainingAll("2, 2", "3, 1");
    }
}
