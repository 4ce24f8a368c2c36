package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.Counters;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Pending;
import io.tempo.Scheduled;
import io.tempo.Steps;
import io.tempo.Tag;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** Quiescence, names, timers, futures, spreading work and counters. */
class ServicesTest extends Contract {
    private static final int CAPTURED_BYTES = 50_000;

    @Test
    void theJobIsQuietOnlyOnceTheLastHopIsDone() {
        ChareProxy main = tempo.proxy();
        ArrayProxy ring = tempo.array(ArraySpec.of(5).roundRobin(), self -> {
            while (true) {
                int hops = self.receive(NUMBER);
                ChareProxy next = hops == 0 ? main : self.collection().at((self.index() + 1) % self.size());
                if (hops % 100 == 50) {
                    self.sleep(MOMENT);
                }
                if (hops % 100 == 0) {
                    self.sendAfter(MOMENT, next, NUMBER, hops - 1);
                } else {
                    self.send(next, NUMBER, hops - 1);
                }
            }
        });
        tempo.send(ring.at(0), NUMBER, 200);
        tempo.awaitQuiescence();
        assertThat(tempo.poll(NUMBER, Duration.ZERO)).isPresent();
        tempo.stop(ring);
    }

    @Test
    void aNameIsFoundFromAnyNodeUntilItsChareEnds() {
        Pending<ChareProxy> search = tempo.fork(
                far / 2, self -> self.find("db", Duration.ofMinutes(1)).orElseThrow());
        ChareProxy named = tempo.spawn(far, self -> {
            self.register("db", self.proxy());
            self.receive(GO);
        });
        assertThat(search.await()).isEqualTo(named);
        assertThatThrownBy(() -> tempo.register("db", tempo.proxy()))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("db");
        tempo.send(named, GO, true);
        tempo.join(named);
        assertThat(tempo.find("db", MOMENT)).isEmpty();
    }

    @Test
    void aTimerSendsACopyUntilItIsCancelledOrItsChareEnds() {
        Tag<int[]> tick = Tag.of("tick");
        ChareProxy main = tempo.proxy();
        Scheduled never = tempo.sendAfter(Duration.ofDays(1), main, NEVER, true);
        assertThat(List.of(never.cancel(), never.cancel())).containsExactly(true, false);
        Scheduled slow = tempo.sendAfter(Duration.ofMillis(700), main, GO, true);
        assertThat(tempo.receive(GO)).as("no deadlock while a timer is set").isTrue();
        assertThat(slow.cancel()).isFalse();

        ChareProxy ticker = tempo.spawn(far, self -> {
            int[] value = {1};
            self.sendEvery(Duration.ofMillis(5), main, tick, value);
            value[0] = 2;
            self.receive(GO);
        });
        for (int count = 0; count < 3; count++) {
            assertThat(tempo.receive(tick)[0]++).isEqualTo(1);
        }
        tempo.send(ticker, GO, true);
        tempo.join(ticker);
        while (tempo.poll(tick, Duration.ZERO).isPresent()) {}
        assertThat(tempo.poll(tick, MOMENT)).isEmpty();
    }

    @Test
    @FewSeeds(oneIn = 200)
    void aFutureGetsTheResultOrTheFailure() {
        assertThat(tempo.fork(far, self -> 6)
                        .toFuture()
                        .thenApply(six -> six * 7)
                        .join())
                .isEqualTo(42);
        assertThatThrownBy(tempo.fork(far, self -> Math.divideExact(1, 0)).toFuture()::join)
                .hasCauseInstanceOf(ChareFailedException.class)
                .hasRootCauseInstanceOf(ArithmeticException.class);
    }

    @Test
    void bytesSentCountWhatCodeCapturesOnceForEachOtherNode() {
        byte[] captured = new byte[CAPTURED_BYTES];
        int others = tempo.nodes() - 1;

        assertThat(copiesSentBy(() -> tempo.fork(0, self -> captured.length).await()))
                .isZero();
        assertThat(copiesSentBy(() -> tempo.fork(far, self -> captured.length).await()))
                .isEqualTo(Math.min(others, 1));
        assertThat(copiesSentBy(() -> tempo.compute(4 * tempo.nodes(), self -> captured.length)))
                .isEqualTo(others);
        assertThat(copiesSentBy(() -> tempo.compute(
                        tempo.nodes(), Steps.of(1, self -> captured.length, (self, state, step) -> state))))
                .isEqualTo(others);
        assertThat(copiesSentBy(() -> {
                    Keyed<Integer, Runnable> array = tempo.keyed(
                            Runnable.class, KeyedSpec.named("captures"), self -> () -> Arrays.fill(captured, (byte) 1));
                    array.gather(element -> captured.length);
                    tempo.stop(array);
                }))
                .isEqualTo(2L * others);
    }

    @Test
    void bytesSentCountWhatAStolenForkCaptures() {
        byte[] captured = new byte[CAPTURED_BYTES];
        List<Integer> nodes = new ArrayList<>();

        long copies = copiesSentBy(() -> IntStream.range(0, 12)
                .mapToObj(fork -> tempo.forkAnywhere(self -> self.node() + captured[0]))
                .toList()
                .forEach(fork -> nodes.add(fork.await())));

        // A fork can be stolen back, and so leave node 0 more often than its result shows.
        assertThat(copies)
                .isGreaterThanOrEqualTo(nodes.stream().filter(node -> node != 0).count());
    }

    private long copiesSentBy(Runnable work) {
        long before = tempo.counters(0).bytesSent();
        work.run();
        return (tempo.counters(0).bytesSent() - before) / CAPTURED_BYTES;
    }

    @Test
    void countersFollowTheMessagesAndThreadsNameChareAndNode() {
        ChareProxy main = tempo.proxy();
        Counters before = tempo.counters(far);
        ChareProxy chare = tempo.spawn(far, self -> {
            self.send(self.proxy(), Tag.of("bytes"), new byte[1000]);
            self.send(self.proxy(), NUMBER, 1);
            self.send(main, TEXT, Thread.currentThread().getName());
            self.receive(NEVER);
        });
        assertThat(tempo.receive(TEXT)).isEqualTo(chare + "@node" + far);
        tempo.awaitQuiescence();
        Counters after = tempo.counters(far);
        assertThat(after.messagesSent() - before.messagesSent()).isEqualTo(3);
        assertThat(after.bytesSent() - before.bytesSent()).isBetween(1000L, 1100L);
        assertThat(List.of(after.unreadMessages(), after.deepestMailbox(), after.unreadBytes()))
                .containsExactly(2L, 2L, 1128L);
        if (setup != Setup.SIMULATED) {
            assertThat(tempo.fork(far, self -> unreadOverJmx(self.node())).await())
                    .contains(2L);
        }
        tempo.stop(chare);
        tempo.join(chare);
        tempo.send(chare, NUMBER, 1);
        assertThat(tempo.counters(far).dropped()).isEqualTo(before.dropped() + 1);
    }

    private static List<Object> unreadOverJmx(int node) throws JMException {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        List<Object> unread = new ArrayList<>();
        for (ObjectName name : server.queryNames(new ObjectName("io.tempo:type=Node,job=*,node=" + node), null)) {
            unread.add(server.getAttribute(name, "UnreadMessages"));
        }
        return unread;
    }
}
