package io.tempo.internal.collective.algorithm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PowerOfTwoRanksTest {
    @Test
    void theActiveRanksAreAPowerOfTwoAndPairUpInEveryRound() {
        for (int count = 1; count <= 20; count++) {
            int ranks = count;
            List<PowerOfTwoRanks> all = IntStream.range(0, ranks)
                    .mapToObj(rank -> new PowerOfTwoRanks(rank, ranks))
                    .toList();
            List<PowerOfTwoRanks> active =
                    all.stream().filter(each -> !each.isIdle()).toList();

            assertThat(active).hasSize(Integer.highestOneBit(ranks));
            for (int number = 0; number < active.size(); number++) {
                PowerOfTwoRanks each = active.get(number);
                assertThat(each.participant()).isEqualTo(number);
                assertThat(each.actsForTwo())
                        .isEqualTo(each.rank() > 0 && all.get(each.rank() - 1).isIdle());
                for (int distance = 1; distance < active.size(); distance *= 2) {
                    assertThat(each.partner(distance))
                            .isEqualTo(active.get(number ^ distance).rank());
                }
            }
        }
    }
}
