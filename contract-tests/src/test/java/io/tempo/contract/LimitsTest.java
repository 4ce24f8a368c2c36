package io.tempo.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ChareProxy;
import io.tempo.LimitExceededException;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
    private static final Tag<byte[]> BYTES = Tag.of("bytes");
    private static final int MEBIBYTE = 1 << 20;

    @ParameterizedTest
    @EnumSource(names = {"ONE_JVM", "ROUGH_WIRE"})
    void aFullNodeRefusesSendsByNameLosesNothingAndRecovers(Setup setup) {
        try (Tempo tempo = setup.start("tempo.limits { unread-bytes = 8MiB, send-delay = 50ms, array-size = 10 }")) {
            ChareProxy main = tempo.proxy();
            ChareProxy gate = tempo.spawn(self -> self.receive(Contract.NEVER));
            ChareProxy counter = tempo.spawn(tempo.nodes() - 1, self -> {
                self.join(gate);
                for (int count = 1; true; count++) {
                    self.receive(BYTES);
                    self.send(main, Contract.NUMBER, count);
                }
            });
            AtomicInteger sent = new AtomicInteger();
            assertThatThrownBy(() -> {
                        while (sent.get() < 1000) {
                            tempo.send(counter, BYTES, new byte[MEBIBYTE]);
                            sent.incrementAndGet();
                        }
                    })
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContainingAll("tempo.limits.unread-bytes", "node " + (tempo.nodes() - 1));
            assertThat(sent.get()).isBetween(7, 30);
            tempo.stop(gate);
            while (tempo.receive(Contract.NUMBER) < sent.get()) {}
            tempo.sleep(Contract.MOMENT);
            assertThat(tempo.probe(Contract.NUMBER)).isFalse();
            tempo.send(counter, BYTES, new byte[7 * MEBIBYTE]);
            assertThat(tempo.receive(Contract.NUMBER)).isEqualTo(sent.get() + 1);
            assertThatThrownBy(() -> tempo.send(counter, BYTES, new byte[9 * MEBIBYTE]))
                    .hasMessageContaining("tempo.limits.unread-bytes");
            assertThatThrownBy(() -> tempo.array(11, self -> {}))
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("tempo.limits.array-size");
            tempo.stop(counter);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ONE_JVM", "ROUGH_WIRE"})
    void aSlowReceiverPacesItsSender(Setup setup) {
        try (Tempo tempo = setup.start("tempo.limits.send-delay = 30s")) {
            ChareProxy main = tempo.proxy();
            ChareProxy slow = tempo.spawn(tempo.nodes() - 1, self -> {
                for (int count = 1; count <= 100; count++) {
                    self.sleep(Duration.ofMillis(5));
                    self.receive(BYTES);
                    self.send(main, Contract.NUMBER.at(count), count);
                }
            });
            for (int count = 1; count <= 100; count++) {
                tempo.send(slow, BYTES, new byte[MEBIBYTE]);
                if (count > 30) {
                    assertThat(tempo.probe(Contract.NUMBER.at(count - 30)))
                            .as("taken by message %d", count)
                            .isTrue();
                }
            }
            for (int count = 1; count <= 100; count++) {
                tempo.receive(Contract.NUMBER.at(count));
            }
            tempo.join(slow);
        }
    }

    @Test
    void aChareNeverWaitsForItselfToCatchUp() {
        try (Tempo tempo = Setup.ONE_JVM.start("")) {
            Pending<Integer> hoarder = tempo.fork(self -> {
                IntStream.range(0, 2000).forEach(count -> self.send(self.proxy(), BYTES, new byte[16 << 10]));
                return IntStream.range(0, 2000)
                        .map(count -> self.receive(BYTES).length)
                        .sum();
            });
            while (!hoarder.isDone()) {
                assertThat(tempo.status()).doesNotContain("catch up");
            }
            assertThat(hoarder.await()).isEqualTo(2000 << 14);
        }
    }

    @Test
    void aReceiverThatWaitsOutsideTempoForItsSenderDelaysItOnlyAFewTimes() throws InterruptedException {
        try (Tempo tempo = Setup.ONE_JVM.start("tempo.limits.send-delay = 100ms")) {
            ChareProxy main = tempo.proxy();
            CountDownLatch allSent = new CountDownLatch(1);
            ChareProxy sender = tempo.spawn(self -> {
                for (int count = 0; count < 3000; count++) {
                    self.send(main, BYTES, new byte[16 << 10]);
                }
                allSent.countDown();
            });
            allSent.await();
            for (int count = 0; count < 3000; count++) {
                assertThat(tempo.receive(BYTES)).hasSize(16 << 10);
            }
            tempo.join(sender);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void collectivesWithALateMemberFitInASmallHeap(int nodes) throws Exception {
        Process job = new ProcessBuilder(
                        ProcessHandle.current().info().command().orElseThrow(),
                        "-Xmx128m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "-Dtempo.nodes=" + nodes,
                        "-Dtempo.cluster.jvm-options.0=-Xmx128m",
                        "-Dtempo.cluster.jvm-options.1=-XX:TieredStopAtLevel=1",
                        "-XX:TieredStopAtLevel=1",
                        LateMember.class.getName())
                .redirectErrorStream(true)
                .start();
        try {
            String output = new String(job.getInputStream().readAllBytes(), UTF_8);
            assertThat(job.waitFor()).as(output).isZero();
        } finally {
            job.destroyForcibly();
        }
    }

    /**
     * A program with one late member. Members that ran ahead of it unchecked would queue more than fits into the heap.
     */
    static final class LateMember {
        private LateMember() {}

        public static void main(String[] args) {
            Tempo.run(3, self -> {
                long[] block = new long[8192];
                self.sleep(Duration.ofSeconds(self.index() == 2 ? 1 : 0));
                for (int round = 0; round < 3000; round++) {
                    block[0] = round;
                    assertThat(self.bcast(0, block)[0]).isEqualTo(round);
                }
                self.sleep(Duration.ofSeconds(self.index() == 0 ? 1 : 0));
                for (int round = 0; round < 1250; round++) {
                    self.reduce(0, block, Op.sum());
                }
            });
        }
    }
}
