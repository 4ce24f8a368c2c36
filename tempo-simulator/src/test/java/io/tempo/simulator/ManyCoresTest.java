package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Tempo;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The members of a node meet in a tree whose shape depends on the number of cores. No result may depend on it. */
class ManyCoresTest {
    private static Tempo start(int nodes, int cores) {
        return SimulationTest.start(nodes, "jitter = 5us, cores = " + cores);
    }

    private static double valueOf(int index) {
        return Math.pow(-1.7, index % 61) / (index + 3);
    }

    private static double serialSum(int lo, int hi) {
        int mid = lo + Integer.highestOneBit(hi - lo - 1);
        return hi - lo == 1 ? valueOf(lo) : serialSum(lo, mid) + serialSum(mid, hi);
    }

    @ParameterizedTest
    @CsvSource({"1, 64, 5", "1, 64, 64", "1, 96, 700", "1, 3, 700", "3, 20, 61", "3, 2, 1001"})
    void reductionsHaveTheSerialBits(int nodes, int cores, int members) {
        try (Tempo tempo = start(nodes, cores)) {
            List<List<Double>> sums = tempo.compute(members, self -> {
                double own = valueOf(self.index());
                double[] shortArray = {own};
                double[] longArray = new double[1000];
                Arrays.fill(longArray, own);
                self.allreduceInPlace(shortArray, Op.sum());
                self.allreduceInPlace(longArray, Op.sum());
                return List.of(
                        self.allreduce(own, Op.sum()),
                        self.allreduceAsync(own, Op.sum()).await(),
                        self.bcast(members - 1, self.reduce(members - 1, own, Op.sum())),
                        shortArray[0],
                        longArray[999]);
            });
            assertThat(sums.stream().flatMap(List::stream)).containsOnly(serialSum(0, members));
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 64, 200", "1, 2, 600", "3, 20, 300"})
    void aMemberThatEndsBreaksTheCallsOfItsOwnTeamsAlone(int nodes, int cores, int members) {
        try (Tempo tempo = start(nodes, cores)) {
            tempo.join(tempo.array(members, self -> {
                Member pair = self.split(self.index() / 2, 0);
                for (int call = 0; call < self.index() / 2 % 5; call++) {
                    assertThat(pair.allreduce(1, Op.sum())).isEqualTo(2);
                }
                if (self.index() == members / 2) {
                    assertThatThrownBy(pair::barrier).isInstanceOf(PeerFailedException.class);
                }
                if (self.index() != members / 2 + 1) {
                    assertThatThrownBy(self::barrier).isInstanceOf(PeerFailedException.class);
                }
            }));
        }
    }
}
