package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.CollectiveMismatchException;
import io.tempo.ExactSum;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.TempoException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class ExchangeTest extends Contract {
    /** Some members send nothing, some get nothing, and some send to themselves. */
    private static boolean sends(int round, int from, int to) {
        return from != round && (from * 7 + to * to + round) % 3 == 0;
    }

    private static void exchangeInRounds(Member self) {
        for (int round = 0; round < 4; round++) {
            Map<Integer, String> outgoing = new HashMap<>();
            SortedMap<Integer, String> expected = new TreeMap<>();
            for (int other = 0; other < self.size(); other++) {
                if (sends(round, self.index(), other)) {
                    outgoing.put(other, other == 1 ? null : round + ": " + self.index() + " to " + other);
                }
                if (sends(round, other, self.index())) {
                    expected.put(other, self.index() == 1 ? null : round + ": " + other + " to " + self.index());
                }
            }
            assertThat(self.exchange(outgoing)).containsExactlyEntriesOf(expected);
        }
        assertThat(self.exchange(Map.of())).isEmpty();
    }

    @Test
    void eachMemberGetsWhatWasMeantForItInArraysSplitsAndGroups() {
        run(1, ExchangeTest::exchangeInRounds);
        tempo.join(tempo.group(ExchangeTest::exchangeInRounds));
        run(8, self -> {
            exchangeInRounds(self);
            exchangeInRounds(self.split(self.index() % 2, -self.index()));
        });
    }

    @Test
    void shortAndLongArraysArriveAsPrivateCopies() {
        run(5, self -> {
            int[] mine = new int[self.index() % 2 == 0 ? 3 : 3000];
            Arrays.fill(mine, self.index());
            SortedMap<Integer, int[]> got = self.exchange(Map.of(0, mine, 1, mine, 4, mine));
            Arrays.fill(mine, -1);
            assertThat(got).hasSize(List.of(0, 1, 4).contains(self.index()) ? 5 : 0);
            got.forEach((from, array) -> {
                assertThat(array).hasSize(from % 2 == 0 ? 3 : 3000).containsOnly(from);
                Arrays.fill(array, -2);
            });
        });
    }

    @Test
    void aBadCallIsRefusedAndDoesNotCount() {
        run(3, self -> {
            if (self.index() == 1) {
                assertThatThrownBy(() -> self.exchange(Map.of(3, "x")))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("0 to 2 as keys, but got 3");
                assertThatThrownBy(() -> self.exchange(Map.of(0, Thread.currentThread())))
                        .isInstanceOf(TempoException.class);
            }
            assertThat(self.exchange(Map.of(self.index(), 1))).containsOnlyKeys(self.index());
        });
    }

    @Test
    void anotherCollectiveInItsPlaceFailsTheCollection() {
        assertThat(failureOf(3, self -> {
                    if (self.index() == 2) {
                        self.barrier();
                    } else {
                        self.exchange(Map.of(2, "x"));
                    }
                }))
                .cause()
                .isInstanceOf(CollectiveMismatchException.class)
                .hasMessageContainingAll("exchange", "barrier");
    }

    @Test
    void exactSumsOfArraysDoNotDependOnTheMembers() {
        run(4, self -> {
            double own = new double[] {1e16, 1, -1e16, 1}[self.index()];
            assertThat(ExactSum.doubleValues(self.allreduce(ExactSum.ofEach(own, -own, 0.25), Op.exactSums())))
                    .containsExactly(2, -2, 1);
        });
    }
}
