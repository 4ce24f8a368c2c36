package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import io.tempo.ArrayProxy;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Computation;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
    private static final Tag<Integer> NUMBER = Tag.of("number");
    private static final Tag<byte[]> BYTES = Tag.of("bytes");
    private static final String EXACT = "jitter = 0, overhead = 0, latency = 1ms, bandwidth = 1MB";

    static Tempo start(int nodes, String simulation) {
        return Tempo.start(ConfigFactory.parseString("tempo { transport = simulated, nodes = " + nodes
                + ", simulation { report = false\n" + simulation + "} }"));
    }

    private static List<Integer> orderOfArrival(int nodes, long seed) {
        try (Tempo tempo = start(nodes, "jitter = 50us, frame-loss = 0.05, seed = " + seed)) {
            ChareProxy main = tempo.proxy();
            tempo.array(8, self -> {
                for (int round = 0; round < 5; round++) {
                    self.send(main, NUMBER, self.index());
                    self.send(main, NUMBER, self.allreduceAsync(round, Op.sum()).await());
                }
            });
            return Stream.generate(() -> tempo.receive(NUMBER))
                    .limit(80)
                    .collect(Collectors.collectingAndThen(Collectors.toList(), order -> {
                        tempo.awaitAll();
                        order.add((int) tempo.now().toNanos());
                        return order;
                    }));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void oneSeedGivesOneScheduleAndOthersGiveOthers(int nodes) {
        Set<List<Integer>> orders = new HashSet<>();
        for (long seed = 0; seed < 10; seed++) {
            List<Integer> order = orderOfArrival(nodes, seed);
            assertThat(orderOfArrival(nodes, seed)).isEqualTo(order);
            orders.add(order);
        }
        assertThat(orders).hasSize(10);
    }

    @Test
    void onlyOneChareRunsAtATime() {
        int[] unguarded = {0};
        try (Tempo tempo = start(1, "")) {
            tempo.join(tempo.array(8, self -> {
                for (int i = 0; i < 100_000; i++) {
                    unguarded[0]++;
                    if (i % 1000 == 0) {
                        self.barrier();
                    }
                }
            }));
        }
        assertThat(unguarded[0]).isEqualTo(800_000);
    }

    @Test
    void aYearOfSleepPassesOnTheVirtualClockAlone() {
        try (Tempo tempo = start(4, "")) {
            tempo.join(tempo.spawn(3, self -> self.sleep(Duration.ofDays(365))));
            assertThat(tempo.now())
                    .isBetween(Duration.ofDays(365), Duration.ofDays(365).plusMillis(1));
        }
    }

    private static Duration timeToCollect(int senders, int bytes, String faults) {
        try (Tempo tempo = start(1 + senders, EXACT + ", faults = [" + faults + "]")) {
            Duration second = Duration.ofSeconds(1);
            return tempo.<Duration>compute(1 + senders, self -> {
                        self.sleep(second.minus(self.now()));
                        if (self.index() > 0) {
                            self.send(0, BYTES, new byte[bytes]);
                        } else {
                            IntStream.range(0, senders).forEach(each -> self.receive(BYTES));
                        }
                        return self.now().minus(second);
                    })
                    .getFirst();
        }
    }

    @Test
    void aMessageTakesTheLatencyPlusItsBytesAndSendersShareTheReceiversLink() {
        assertThat(timeToCollect(1, 20_000, "")).isBetween(Duration.ofMillis(21), Duration.ofMillis(22));
        assertThat(timeToCollect(2, 20_000, "")).isBetween(Duration.ofMillis(41), Duration.ofMillis(43));
    }

    @Test
    void aSlowLinkSlowsAMessageOnlyWhileItLasts() {
        assertThat(timeToCollect(1, 2000, "{ kind = slow-link, node = 1, factor = 10, at = 900ms, for = 1s }"))
                .isBetween(Duration.ofMillis(30), Duration.ofMillis(33));
        assertThat(timeToCollect(1, 2000, "{ kind = slow-link, node = 1, factor = 10, at = 500ms, for = 100ms }"))
                .isBetween(Duration.ofMillis(3), Duration.ofMillis(4));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{ kind = lost-frame, from = 1, to = 0, at = 900ms }",
                "{ kind = reset, from = 0, to = 1, at = 1001ms }"
            })
    void aLostFrameDelaysItsMessageUntilTheLinkSendsItAgain(String fault) {
        assertThat(timeToCollect(1, 2000, fault)).isBetween(Duration.ofMillis(7), Duration.ofMillis(100));
    }

    @Test
    void aDeadNodeIsNamedAfterTheDetectionTime() {
        try (Tempo tempo = start(3, "detection = 2s, faults = [{ kind = dead-node, node = 2, at = 1s }]")) {
            ArrayProxy array = tempo.array(6, self -> {
                while (true) {
                    self.sleep(Duration.ofMillis(100));
                    self.barrier();
                }
            });
            assertThatThrownBy(() -> tempo.join(array))
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("node 2");
            assertThat(tempo.now()).isEqualTo(Duration.ofSeconds(3));
        }
    }

    @Test
    void theJobDiesWithNodeZero() {
        assertThatThrownBy(() -> {
                    try (Tempo tempo = start(3, "faults = [{ kind = dead-node, node = 0, at = 1s }]")) {
                        tempo.join(tempo.array(6, self -> self.sleep(Duration.ofHours(1))));
                    }
                })
                .isInstanceOf(TempoException.class)
                .hasMessageContaining("killed node 0");
    }

    @ParameterizedTest
    @CsvSource({"1, 4", "2, 2", "4, 1"})
    void declaredWorkQueuesForTheNodesCores(int cores, int seconds) {
        try (Tempo tempo = start(1, "cores = " + cores)) {
            tempo.join(tempo.array(4, self -> self.declareWork(Duration.ofSeconds(1))));
            assertThat(tempo.now()).isEqualTo(Duration.ofSeconds(seconds));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    { kind = slow-node, node = 1, factor = 3, at = 0ms, for = 1h }      | 300
    { kind = slow-node, node = 1, factor = 3, at = 0ms, for = 1s }      | 100
    { kind = slow-node, node = 1, factor = 3, at = 1070ms, for = 1h }   | 160
    { kind = slow-node, node = 1, factor = 3, at = 1010ms, for = 30ms } | 120
    { kind = slow-node, node = 1, factor = 3, at = 0ms, for = 1h }, { kind = slow-node, node = 1, factor = 2, at = 1s, for = 60ms } | 330
    """)
    void aSlowNodeComputesSlowlyOnlyWhileThatLasts(String faults, long millis) {
        try (Tempo tempo = start(2, "faults = [" + faults + "]")) {
            Duration second = Duration.ofSeconds(1);
            assertThat(tempo.<Long>compute(2, self -> {
                        self.sleep(second.minus(self.now()));
                        self.declareWork(Duration.ofMillis(100));
                        return self.now().minus(second).toMillis();
                    }))
                    .containsExactly(100L, millis);
        }
    }

    @Test
    void computingIsFreeUnlessItIsMeasured() {
        Computation<Chare, Duration> spin = self -> {
            Duration before = self.now();
            for (long start = System.nanoTime(); System.nanoTime() - start < 20_000_000; ) {
                Thread.onSpinWait();
            }
            self.declareWork(Duration.ZERO);
            return self.now().minus(before);
        };
        try (Tempo tempo = start(1, "")) {
            assertThat(tempo.fork(spin).await()).isZero();
        }
        try (Tempo tempo = start(1, "computing = measured")) {
            assertThat(tempo.fork(spin).await()).isGreaterThanOrEqualTo(Duration.ofMillis(20));
        }
    }

    @Test
    void loopsThatNeverWaitForTimeStillLetItPass() {
        try (Tempo tempo = start(1, "")) {
            ArrayProxy pair = tempo.array(2, self -> {
                while (true) {
                    self.send(1 - self.index(), NUMBER, 0);
                    self.receive(NUMBER);
                }
            });
            tempo.sleep(Duration.ofMillis(2));
            tempo.stop(pair);
            Duration end = tempo.now().plusMillis(50);
            while (tempo.now().compareTo(end) < 0) {
                Thread.onSpinWait();
            }
            assertThat(tempo.join(pair, Duration.ofSeconds(1))).isTrue();
        }
    }

    @Test
    void aChareThatBlocksOutsideTempoLosesItsTurn() {
        CountDownLatch opened = new CountDownLatch(1);
        try (Tempo tempo = start(1, "")) {
            ChareProxy blocked = tempo.spawn(self -> opened.await());
            tempo.sleep(Duration.ofMillis(1));
            opened.countDown();
            assertThat(tempo.join(blocked, Duration.ofSeconds(30))).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    3                                                               | each is an object with a kind
    { kind = flood, at = 1s }                                       | one of dead-node, joining-node, leaving-node, lost-frame, reset, sigterm, slow-link
    { kind = dead-node, nod = 1, at = 1s }                          | has the keys [kind, at, node]
    { kind = dead-node, node = 3, at = 1s }                         | from 0 to 2
    { kind = dead-node, node = 1, at = -1s }                        | 0 or more
    { kind = reset, from = 1, to = 1, at = 1s }                     | two nodes
    { kind = slow-link, node = 1, factor = 0, at = 1s, for = 1s }   | factor
    { kind = slow-node, node = 1, factor = 0.5, at = 1s, for = 1s } | factor
    { kind = slow-node, node = 3, factor = 2, at = 1s, for = 1s }   | from 0 to 2
    """)
    void aWrongFaultIsRefusedWithItsLine(String fault, String problem) {
        assertThatThrownBy(() -> start(3, "faults = [" + fault + "]"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(": 2:")
                .hasMessageContaining(problem);
    }
}
