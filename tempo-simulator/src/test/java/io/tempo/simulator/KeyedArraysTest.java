package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.Actors;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.DeadlockException;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.LimitExceededException;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a simulation can show about keyed arrays: moves, limits, cycles of waits, and the loss of a node. */
class KeyedArraysTest {
    private static final Duration MILLISECOND = Duration.ofMillis(1);
    private static final Tag<Long> NUMBER = Tag.of("number");
    private static final int KEYS = 40;

    @AutoClose
    private final Printed printed = new Printed();

    @TempDir
    private Path folder;

    private static Tempo start(int nodes, String settings) {
        return Tempo.start(ConfigFactory.parseString("tempo { transport = simulated, nodes = " + nodes
                + ", balance.period = 30ms, simulation { report = false, cores = 1, detection = 5ms }\n" + settings
                + "}"));
    }

    /** Gives every key a millisecond of work in each round, and returns how long the last round took. */
    private static Duration work(Tempo tempo, Keyed<Long, Tally> tallies, int rounds) {
        Duration begun = Duration.ZERO;
        for (int round = 0; round < rounds; round++) {
            begun = tempo.now();
            for (long key = 0; key < KEYS; key++) {
                tallies.at(key).work(MILLISECOND, round);
            }
            assertThat(tallies.size()).isEqualTo(KEYS);
        }
        return tempo.now().minus(begun);
    }

    private static long valueAfter(int rounds) {
        return LongStream.range(0, rounds).reduce(0, (value, round) -> 31 * value + round);
    }

    @Test
    void boundariesMoveUntilTheLoadIsEvenAndThenStay() {
        try (Tempo tempo = start(4, "")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            assertThat(work(tempo, tallies, 40)).isLessThan(MILLISECOND.multipliedBy(KEYS / 4 + 2));
            assertThat(tallies.gather(Tally::value).values()).containsOnly(valueAfter(40));
            assertThat(List.copyOf(tallies.gather(Tally::node).values()))
                    .isSorted()
                    .contains(0, 1, 2, 3);
        }
        assertThat(printed.lines())
                .singleElement()
                .asString()
                .matches("moved 3\\d elements of tallies, .* 4.0 times .*");
    }

    @Test
    void aMoveThatDoesNotPayIsUndoneAndTriedEverMoreRarely() {
        try (Tempo tempo = start(2, "simulation.latency = 100us")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            // Only one call runs at a time, so a second node brings nothing but messages.
            for (int round = 0; round < 75; round++) {
                for (long key = 0; key < KEYS; key++) {
                    tallies.at(key).work(MILLISECOND, round);
                    assertThat(tallies.at(key).value()).isEqualTo(valueAfter(round + 1));
                }
            }
            assertThat(tallies.gather(Tally::node).values()).hasSize(KEYS).containsOnly(0);
        }
        // The run has about 100 measurements, and the tries come after 3, about 38 and about 105.
        assertThat(printed.lines())
                .map(line -> line.endsWith("of tallies, since the last move did not pay"))
                .containsExactly(false, true, false, true);
    }

    @Test
    void aLullAfterAMoveDoesNotKeepTheNextLoadFromBeingSpread() {
        try (Tempo tempo = start(2, "")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            while (printed.lines().isEmpty()) {
                work(tempo, tallies, 1);
            }
            for (int call = 0; call < 30; call++) {
                tallies.at(0L).work(MILLISECOND, call);
                tempo.sleep(MILLISECOND.multipliedBy(10));
            }
            assertThat(printed.lines()).last().asString().endsWith("did not pay");

            assertThat(work(tempo, tallies, 6)).isLessThan(MILLISECOND.multipliedBy(KEYS / 2 + 2));
        }
    }

    @Test
    void elementsWithWaitingCallsAndUnreadMessagesMoveWithThem() throws Exception {
        try (Tempo tempo = start(3, "")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            for (int round = 0; round < 20; round++) {
                for (long key = 0; key < KEYS; key++) {
                    tallies.at(key).work(MILLISECOND, round);
                    tempo.send(Actors.addressOf(tallies.at(key)), NUMBER, (long) round);
                }
            }
            tallies.all()
                    .run(self -> LongStream.range(0, 20)
                            .forEach(round -> assertThat(self.receive(NUMBER)).isEqualTo(round)));
            assertThat(tallies.gather(Tally::value).values()).hasSize(KEYS).containsOnly(valueAfter(20));
            assertThat(tallies.gather(Tally::node).values()).contains(0, 1, 2);
            assertThat(tempo.now()).isLessThan(MILLISECOND.multipliedBy(20 * KEYS / 2));
        }
    }

    @Test
    void elementsThatCannotMoveStayWithOneWarningAndStillGetEveryCall() throws Exception {
        try (Tempo tempo = start(2, "")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            tallies.at(38L).keepThread();
            tallies.at(39L).keepThread();
            ChareProxy watched = tempo.spawn(self -> self.receive(NUMBER));
            tallies.at(37L).run(self -> self.watch(watched, Tag.of("ended")));
            work(tempo, tallies, 20);
            Map<Long, Integer> nodes = tallies.gather(Tally::node);
            assertThat(Stream.of(36L, 37L, 38L, 39L).map(nodes::get)).containsExactly(1, 0, 0, 0);
            assertThat(tallies.reduce(Tally::value, 0L, Op.sum())).isEqualTo(KEYS * valueAfter(20) + 2);
            tallies.at(39L).run(Element::remove);
            assertThat(tallies.size()).isEqualTo(KEYS - 1);
            assertThat(tallies.at(39L).value()).isZero();
            tempo.stop(watched);
        }
        assertThat(printed.lines())
                .filteredOn(line -> line.startsWith("warning"))
                .singleElement()
                .asString()
                .contains("tallies[38] stays on node 0", "Thread");
    }

    @Test
    void aFewElementsThatCannotMoveDoNotMakeTheOthersMoveOneByOne() {
        int keys = 2000;
        try (Tempo tempo = start(2, "simulation.latency = 1ms")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            LongStream.range(0, keys).forEach(key -> tallies.at(key).work(Duration.ZERO, 0));
            List.of(1500L, 1900L).forEach(key -> tallies.at(key).keepThread());
            for (int round = 0; round < 10; round++) {
                tallies.all().work(Duration.ofNanos(10_000), round);
                assertThat(tallies.size()).isEqualTo(keys);
            }
            assertThat(tallies.reduce(Tally::node, 0, Op.sum())).isGreaterThan(keys / 3);
            // One round trip for each element that moves would take two seconds.
            assertThat(tempo.now()).isLessThan(Duration.ofMillis(500));
        }
    }

    /** Returns an array whose last two elements have had to stay on node 0, while their home is now the last node. */
    private static Keyed<Long, Tally> withGuests(Tempo tempo) {
        Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
        tallies.at(KEYS - 2L).keepThread();
        tallies.at(KEYS - 1L).keepThread();
        work(tempo, tallies, 20);
        assertThat(tallies.at(KEYS - 3L).node()).isEqualTo(tempo.nodes() - 1);
        assertThat(tallies.at(KEYS - 1L).node()).isZero();
        return tallies;
    }

    @Test
    void sizeWaitsOnlyForItsCallersCallsToElementsThatCouldNotMove() throws Exception {
        try (Tempo tempo = start(2, "")) {
            Keyed<Long, Tally> tallies = withGuests(tempo);
            tempo.join(tempo.spawn(self -> tallies.at(KEYS - 2L).run(element -> element.receive(NUMBER))));
            ChareProxy main = tempo.proxy();
            tallies.at(KEYS - 1L)
                    .run(self -> self.send(main, NUMBER, self.siblings().size()));
            assertThat(tempo.receive(NUMBER)).isEqualTo(KEYS);

            tallies.at(KEYS - 1L).run(self -> {
                self.sleep(MILLISECOND);
                self.remove();
            });
            assertThat(tallies.size()).isEqualTo(KEYS - 1);
            assertThat(tallies.size()).isEqualTo(KEYS - 1);
            tempo.stop(tallies);
        }
    }

    @Test
    void anElementThatCouldNotMoveBeginsACallToAllOnlyOnceEveryNodeHasIt() throws Exception {
        try (Tempo tempo = start(4, "simulation.jitter = 100us")) {
            Keyed<Long, Tally> tallies = withGuests(tempo);
            tempo.join(tempo.spawn(1, caller -> {
                for (long round = 1; round <= 200; round++) {
                    long number = round;
                    tallies.all().run(self -> {
                        if (self.key() == KEYS - 1) {
                            self.siblings().at(KEYS / 2L).run(other -> other.send(other.proxy(), NUMBER, -number));
                        } else if (self.key() == KEYS / 2) {
                            self.send(self.proxy(), NUMBER, number);
                        }
                    });
                    caller.sleep(Duration.ofMillis(5));
                    tallies.at(KEYS / 2L)
                            .run(self -> assertThat(List.of(self.receive(NUMBER), self.receive(NUMBER)))
                                    .containsExactly(number, -number));
                }
            }));
            tempo.awaitAll();
        }
    }

    @Test
    void callsBetweenWorkersNeedNoMessageFromNodeZero() throws Exception {
        try (Tempo tempo = start(3, "balance.period = 0")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            tempo.join(tempo.spawn(1, self -> {
                for (long key = 0; key < 1000; key++) {
                    tallies.at(Long.MAX_VALUE - key).work(Duration.ZERO, key);
                }
                // The first call of each key costs only the way there and back.
                Duration begun = self.now();
                tallies.at(Long.MAX_VALUE - 2000).value();
                Duration first = self.now().minus(begun);
                tallies.at(Long.MAX_VALUE - 2001).value();
                assertThat(self.now().minus(begun).minus(first)).isLessThanOrEqualTo(first);
            }));
            assertThat(tempo.counters(0).messagesReceived()).isZero();
            assertThat(tempo.counters(2).messagesReceived()).isEqualTo(1002);
        }
    }

    @Test
    void aCycleOfElementsIsFoundWhileOthersRun() throws Exception {
        try (Tempo tempo = start(2, "")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            ChareProxy busy = tempo.spawn(self -> self.sleep(Duration.ofDays(1)));
            tallies.at(1L).run(self -> self.siblings().at(Long.MAX_VALUE).valueOf(1));
            assertThatThrownBy(() -> tempo.join(tallies))
                    .isInstanceOf(ChareFailedException.class)
                    .hasCauseInstanceOf(DeadlockException.class)
                    .hasMessageContainingAll("wait in a cycle", "tallies[1]", "tallies[" + Long.MAX_VALUE + "]");
            assertThat(tempo.now()).isLessThan(Duration.ofMinutes(1));
            tempo.stop(busy);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, Long.MAX_VALUE})
    void aFastCallerIsHeldBackForSlowElements(long key) {
        try (Tempo tempo = start(2, "balance.period = 0, limits { unread-bytes = 16M, send-delay = 10s }")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            byte[] ballast = new byte[8000];
            for (int call = 0; call < 4000; call++) {
                sendWithBallast(tallies.at(key), ballast);
            }
            assertThat(tempo.now()).isGreaterThan(Duration.ofSeconds(3));
            tempo.awaitAll();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, Long.MAX_VALUE})
    void aFastCallerOfAllIsHeldBackForOneSlowElement(long slow) throws Exception {
        try (Tempo tempo = start(2, "balance.period = 0, limits.send-delay = 10s")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            work(tempo, tallies, 1);
            tallies.at(slow).value();
            byte[] ballast = new byte[80_000];
            for (int call = 0; call < 400; call++) {
                tallies.all().run(self -> self.sleep(Duration.ofMillis(self.key() == slow ? 10 + ballast[0] : 0)));
            }
            assertThat(tempo.now()).isGreaterThan(Duration.ofSeconds(3));
            tempo.awaitAll();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aFastCallerIsHeldBackForASlowElementThatCouldNotMove(int callerNode) {
        try (Tempo tempo = start(3, "limits.send-delay = 10s")) {
            Keyed<Long, Tally> tallies = withGuests(tempo);
            Duration begun = tempo.now();
            tempo.join(tempo.spawn(callerNode, caller -> {
                byte[] ballast = new byte[80_000];
                for (int call = 0; call < 400; call++) {
                    tallies.at(KEYS - 1L).run(self -> self.sleep(Duration.ofMillis(10 + ballast[0])));
                }
            }));
            assertThat(tempo.now().minus(begun)).isGreaterThan(Duration.ofSeconds(2));
            tempo.awaitAll();
        }
    }

    private static void sendWithBallast(Tally tally, byte[] ballast) {
        try {
            tally.run(self -> self.declareWork(Duration.ofNanos(1_000_000 + ballast[0])));
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    @Test
    void callsToAFullNodeAreRefused() throws Exception {
        try (Tempo tempo = start(1, "limits { unread-bytes = 1M, send-delay = 10ms }")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            tallies.at(0L).run(self -> self.receive(NUMBER));
            assertThatThrownBy(() -> IntStream.range(0, 100_000)
                            .forEach(call -> tallies.at(0L).work(Duration.ZERO, call)))
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("tempo.limits.unread-bytes");
            tempo.stop(tallies);
        }
    }

    @Test
    void anArrayFailsIfSteppedArraysKeepTheJobGoingWithoutANode() {
        String settings = "checkpoint { every-steps = 5, directory = " + ConfigUtil.quoteString(folder.toString())
                + " }, simulation." + WithCheckpoints.dies(2, 15);
        try (Tempo tempo = start(3, settings)) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            assertThat(WithCheckpoints.runRing(tempo, 30)).isEqualTo(WithCheckpoints.serialRing(30));
            assertThatThrownBy(tallies::size)
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("node 2 is lost");
            Keyed<Long, Tally> later = Tally.array(tempo, "later");
            assertThat(later.at(Long.MAX_VALUE).node()).isEqualTo(1);
        }
    }

    @Test
    void theProfileListsCallsByMethodAndElementsByKey() {
        try (Tempo tempo = start(2, "profile = true")) {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            work(tempo, tallies, 1);
            tallies.at(0L).valueOf(Long.MAX_VALUE);
        }
        assertThat(printed.lines())
                .anyMatch(line -> line.matches(" +send +work\\(\\) +40 .*"))
                .anyMatch(line -> line.matches(" +receive +work\\(\\) +40 .*"))
                .anyMatch(line -> line.matches(" +await +1 .*"));
    }
}
