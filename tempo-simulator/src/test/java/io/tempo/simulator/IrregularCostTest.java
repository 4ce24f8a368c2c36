package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.tempo.Body;
import io.tempo.Member;
import io.tempo.Shared;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.spi.Leader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Counts what exchange, drain and share put on the simulated wire. */
class IrregularCostTest {
    private static final Tag<Integer> TOKEN = Tag.of("token");

    @TempDir
    private Path folder;

    @AutoClose
    private final Printed printed = new Printed();

    private LinkTraffic traffic(int nodes, int members, Body<Member> call) {
        return LinkTraffic.of(folder, nodes, members, call);
    }

    @Test
    void anExchangeCostsItsMessagesAndOneBarrier() {
        for (int nodes : new int[] {13, 32}) {
            long barrier = traffic(nodes, nodes, Member::barrier).mostPacketsOfANode();
            LinkTraffic sparse =
                    traffic(nodes, 8 * nodes, self -> self.exchange(Map.of((self.index() + 40) % self.size(), 1)));
            assertThat(traffic(nodes, 8 * nodes, self -> self.exchange(Map.of()))
                            .mostPacketsOfANode())
                    .isEqualTo(barrier);
            assertThat(sparse.mostPacketsOfANode()).isEqualTo(barrier + 1);
            assertThat(sparse.mostBytesOfANode()).isLessThan(128 * (barrier + 2));
        }
    }

    private static void passToken(Member self, int hops) throws Exception {
        if (self.index() == 0) {
            self.send(0, TOKEN, hops);
        }
        self.drain(TOKEN, token -> {
            self.declareWork(Duration.ofMillis(1));
            if (token.value() > 0) {
                self.send((self.index() + 1) % self.size(), TOKEN, token.value() - 1);
            }
        });
    }

    /** One token is the worst case: no probe covers two messages, and rounds of counting would cost all nodes at each hop. */
    @Test
    void aDrainCostsThreeBarriersAndAtMostThreePacketsForAMessageHoweverLongItLasts() {
        for (int nodes : new int[] {5, 16}) {
            long barrier = traffic(nodes, nodes, Member::barrier).mostPacketsOfANode();
            assertThat(traffic(nodes, nodes, self -> passToken(self, 0)).mostPacketsOfANode())
                    .isEqualTo(3 * barrier);
            assertThat(traffic(nodes, nodes, self -> passToken(self, 5 * nodes)).mostPacketsOfANode())
                    .isBetween(3 * barrier + 5, 3 * barrier + 3 * 5);
        }
    }

    /** Returns the bytes that each node has sent, and then those that each has received. */
    private static long[][] bytesWhen(int nodes, int size, int readsEvery) {
        ClassLoader loader = IrregularCostTest.class.getClassLoader();
        Simulation simulation = new Simulation(Leader.settings(
                ConfigFactory.parseString(
                        "tempo { transport = simulated, simulation.report = false, limits.message-size = 64KiB, nodes = "
                                + nodes + "}"),
                loader));
        try (Tempo tempo = Leader.start(simulation.open(loader))) {
            Shared<byte[]> table = tempo.share(new byte[size]);
            tempo.join(tempo.array(4 * nodes, self -> {
                if (self.node() % readsEvery == 0) {
                    assertThat(table.get()).hasSize(size);
                }
            }));
        }
        long[][] bytes = new long[2][nodes];
        IntStream.range(0, nodes)
                .forEach(from -> simulation.network.bytesSentBy(from).forEach((to, sent) -> {
                    bytes[0][from] += sent;
                    bytes[1][to] += sent;
                }));
        return bytes;
    }

    @Test
    void aSharedValueReachesOnlyTheNodesThatAskAndNoneSendsItMoreThanTwice() {
        int size = 1 << 19;
        long[][] bytes = bytesWhen(32, size, 2);
        for (int node = 0; node < 32; node++) {
            assertThat(bytes[0][node] / size).as("copies sent by node " + node).isLessThanOrEqualTo(2);
            assertThat(bytes[1][node] / size)
                    .as("copies received by node " + node)
                    .isEqualTo(node > 0 && node % 2 == 0 ? 1 : 0);
        }
    }

    @Test
    void theProfileListsEachCallAndCountsNoHandlerAsWaiting() {
        try (Tempo tempo = Tempo.start(ConfigFactory.parseString(
                "tempo { transport = simulated, simulation.report = false, nodes = 2, profile = true }"))) {
            Shared<long[]> table = tempo.share(new long[100]);
            tempo.join(tempo.array(2, self -> {
                self.exchange(Map.of(0, table.get()));
                self.send(self.index(), TOKEN, 1);
                self.drain(TOKEN, token -> self.declareWork(Duration.ofSeconds(1)));
            }));
        }
        assertThat(printed.lines())
                .anyMatch(line -> line.matches(" +share +1 +800 .*"))
                .anyMatch(line -> line.matches(" +get +1 .*"))
                .anyMatch(line -> line.matches(" +exchange +2 +1600 .*"))
                .anyMatch(line -> line.matches(" +drain +token +2 +8 +0\\.\\d+"))
                .anyMatch(line -> line.matches(" +drain +2 +0 +\\d\\.\\d+"));
    }
}
