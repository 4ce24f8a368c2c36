package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Actors;
import io.tempo.Body;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.Computation;
import io.tempo.DeadlockException;
import io.tempo.Element;
import io.tempo.Ended;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Message;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Phases;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@FewSeeds(oneIn = 4)
class KeyedTest extends Contract {
    enum Colour {
        RED {},
        GREEN
    }

    record Place(String name, List<Integer> path, Colour colour) {}

    interface Counter {
        void add(int amount);

        void append(int[] digits);

        long get();

        Pending<Long> getLater();

        Pending<Long> getFrom(Object key);

        long waitFor(Object key);

        long run(Computation<Element<Object, Counter>, Long> code) throws Exception;

        void start(Body<Element<Object, Counter>> code) throws Exception;

        boolean isSame(int[] first, int[] second);
    }

    static final class SimpleCounter implements Counter {
        private final Element<Object, Counter> self;
        private long count;

        SimpleCounter(Element<Object, Counter> self) {
            this.self = self;
        }

        @Override
        public void add(int amount) {
            count += amount;
        }

        @Override
        public void append(int[] digits) {
            count = 10 * count + digits[0]++;
        }

        @Override
        public long get() {
            return count;
        }

        @Override
        public Pending<Long> getLater() {
            return Pending.of(count);
        }

        @Override
        public Pending<Long> getFrom(Object key) {
            return self.siblings().at(key).getLater();
        }

        @Override
        public long waitFor(Object key) {
            return self.siblings().at(key).get();
        }

        @Override
        public long run(Computation<Element<Object, Counter>, Long> code) throws Exception {
            return code.run(self);
        }

        @Override
        public void start(Body<Element<Object, Counter>> code) throws Exception {
            code.run(self);
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean isSame(int[] first, int[] second) {
            return first == second;
        }
    }

    private Keyed<Object, Counter> counters() {
        return tempo.keyed(Counter.class, KeyedSpec.named("counters"), SimpleCounter::new);
    }

    private Keyed<Object, Counter> counters(int count) {
        Keyed<Object, Counter> counters = counters();
        IntStream.range(0, count).forEach(key -> counters.at(key).add(key));
        return counters;
    }

    @Test
    void racingCallersGetOneElementForEachKey() {
        Keyed<Object, Counter> counters = counters();
        run(6, self -> {
            IntStream.range(0, 20).forEach(key -> counters.at(key).add(1));
            assertThat(counters.size()).isEqualTo(20);
        });
        tempo.awaitAll();
        assertThat(counters.gather(Counter::get))
                .hasSize(20)
                .allSatisfy((key, count) -> assertThat(count).isEqualTo(6));
    }

    @Test
    void sizeCountsWhatAnElementOfAnotherArrayHasMadeUnderItsOwnKey() throws Exception {
        Keyed<Object, Counter> callers = counters();
        Keyed<Object, Counter> called = counters();
        for (int key = 0; key < 10; key++) {
            long size = callers.at(key).run(self -> {
                called.at(self.key()).add(1);
                return called.size();
            });
            assertThat(size).isEqualTo(key + 1);
        }
    }

    @Test
    void keysAreTheSameIfTheirTypesAndPartsAre() throws Exception {
        Keyed<Object, Counter> counters = counters();
        List<Object> keys = List.of(
                1,
                1L,
                (short) 1,
                (byte) 1,
                '1',
                "1",
                1.0,
                1f,
                true,
                Colour.RED,
                new UUID(1, 1),
                List.of(1),
                List.of(),
                new Place("a", List.of(1, 2), Colour.GREEN));
        keys.forEach(key -> counters.at(key).add(1));
        List<Integer> mutable = new ArrayList<>(List.of(1));
        Counter ofList = counters.at(mutable);
        mutable.add(2);
        assertThat(ofList).isEqualTo(counters.at(List.of(1))).isNotEqualTo(counters.at(mutable));
        assertThat(ofList.get()).isEqualTo(1);
        assertThat(counters.gather(Counter::get).keySet()).containsExactlyInAnyOrderElementsOf(keys);
        assertThat(counters.at(keys.getLast())
                        .run(self -> (long) ((Place) self.key()).path().size()))
                .isEqualTo(2);
    }

    @Test
    void anyOtherKeyIsRefusedAtOnce() {
        Keyed<Object, Counter> counters = counters();
        for (Object key :
                List.of(new int[0], Set.of(1), List.of(new StringBuilder()), new Place(null, List.of(), Colour.RED))) {
            assertThatThrownBy(() -> counters.at(key))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("A key is");
        }
        assertThat(counters.size()).isZero();
    }

    @Test
    void callsKeepTheirOrderAndGetCopies() {
        Keyed<Object, Counter> counters = counters(6);
        int[] digit = {1};
        counters.all().append(digit);
        digit[0] = 2;
        counters.at(4).append(digit);
        counters.all().append(new int[] {3});
        counters.at(9).append(digit);
        assertThat(counters.gather(Counter::get))
                .isEqualTo(Map.of(0, 13L, 1, 113L, 2, 213L, 3, 313L, 4, 4123L, 5, 513L, 9, 2L));
        assertThat(digit).containsExactly(2);
        assertThat(IntStream.range(0, 6)).allMatch(key -> counters.at(key).isSame(digit, digit));
    }

    @Test
    void aLongStreamOfCallsKeepsItsOrderAcrossRemovalsAndWaits() throws Exception {
        Keyed<Object, Counter> counters = counters();
        long[] expected = new long[3];
        for (int call = 1; call <= 900; call++) {
            int key = call / 50 % expected.length;
            if (call % 211 == 0) {
                counters.at(key).start(Element::remove);
                expected[key] = 0;
            } else if (call % 97 == 0) {
                counters.at(key).start(self -> self.sleep(Duration.ofMillis(1)));
            } else if (call % 2 == 0) {
                counters.at(key).append(new int[] {call});
                expected[key] = 10 * expected[key] + call;
            } else {
                counters.at(key).add(call);
                expected[key] += call;
            }
        }
        for (int key = 0; key < expected.length; key++) {
            assertThat(counters.at(key).get()).isEqualTo(expected[key]);
        }
        tempo.awaitAll();
    }

    @Test
    void anElementThatACallToAllMakesDoesNotGetThatCall() throws Exception {
        Keyed<Object, Counter> counters = counters();
        counters.at(1).add(0);
        for (int round = 1; round <= 4; round++) {
            counters.all().start(self -> {
                self.siblings().at(2 * (Integer) self.key()).add(0);
                self.siblings().at(2 * (Integer) self.key() + 1).add(0);
                self.remove();
            });
            tempo.awaitAll();
            assertThat(counters.size()).isEqualTo(1 << round);
        }
    }

    @Test
    void aCallAfterARemovalMakesANewElement() throws Exception {
        Keyed<Object, Counter> counters = counters(6);
        counters.at(5).start(Element::remove);
        counters.at(4).start(Element::remove);
        counters.at(4).add(10);
        assertThat(counters.size()).isEqualTo(5);
        assertThat(counters.at(4).get()).isEqualTo(10);
        counters.all().start(Element::remove);
        assertThat(counters.reduce(Counter::get, -1L, Op.sum())).isEqualTo(-1);
        assertThat(counters.at(0).run(self -> self.siblings().size())).isEqualTo(1);
    }

    @Test
    void nearPositionsShareANodeAndReduceFollowsThePositions() {
        Keyed<Object, Counter> counters = tempo.keyed(
                Counter.class,
                KeyedSpec.named("line").locatedBy(key -> (Integer) key * (Long.MAX_VALUE / 9)),
                SimpleCounter::new);
        IntStream.of(3, 7, 1, 8, 2, 6, 4, 5).forEach(key -> counters.at(key).add(key));
        assertThat(counters.reduce(counter -> "" + counter.get(), "", String::concat))
                .isEqualTo("12345678");
        List<Long> nodes = List.copyOf(counters.gather(counter -> counter.run(self -> (long) self.node()))
                .values());
        assertThat(nodes).isSorted().startsWith(0L).endsWith((long) far);
    }

    @Test
    void reduceHasTheSameShapeOnAnyCluster() {
        // The text is the trie over the keys' stable hashes, worked out apart from Tempo. It must never change.
        assertThat(counters(8).reduce(counter -> "" + counter.get(), "", (left, right) -> "(" + left + right + ")"))
                .isEqualTo("(((36)1)((02)((75)4)))");
    }

    @Test
    void blockedCallsDoNotHoldUpOtherElements() throws Exception {
        Keyed<Object, Counter> counters = counters();
        for (int key = 1; key <= 20; key++) {
            counters.at(key).start(self -> self.siblings().at(self.key()).add(self.receive(NUMBER)));
        }
        counters.at(0).add(7);
        assertThat(counters.at(21).waitFor(0)).isEqualTo(7);
        assertThat(counters.at(21).getFrom(0).await()).isEqualTo(7);
        IntStream.rangeClosed(1, 20).forEach(key -> tempo.send(Actors.addressOf(counters.at(key)), NUMBER, key));
        tempo.awaitAll();
        assertThat(counters.reduce(Counter::get, 0L, Op.sum())).isEqualTo(7 + 210);
    }

    @Test
    void messagesTimersAndWatchesWaitForALaterCall() throws Exception {
        Keyed<Object, Counter> counters = counters();
        Counter counter = counters.at("ann");
        ChareProxy main = tempo.proxy();
        ChareProxy watched = tempo.spawn(far, self -> self.receive(GO));
        counter.start(self -> {
            self.watch(watched, ENDED);
            self.sendAfter(MOMENT, self.proxy(), NUMBER, 20);
            self.send(main, TEXT, "hello");
        });
        Message<String> hello = tempo.receiveMessage(TEXT.from(Actors.addressOf(counter)));
        assertThat(hello.source()).hasToString("counters[ann]");
        tempo.send(hello.source(), NUMBER, 100);
        tempo.send(watched, GO, true);
        tempo.awaitQuiescence();
        assertThat(counter.run(self -> {
                    assertThat(self.receive(ENDED).proxy()).isEqualTo(watched);
                    return (long) self.receive(NUMBER.from(main))
                            + self.receive(NUMBER)
                            + self.fork(child -> 3).await();
                }))
                .isEqualTo(123);
    }

    @Test
    void anExceptionOfACallWithAResultGoesToTheCaller() {
        Keyed<Object, Counter> counters = counters(6);
        Computation<Element<Object, Counter>, Long> failing = self -> {
            throw new IOException("no " + self.key());
        };
        assertThatThrownBy(() -> counters.at(5).run(failing))
                .isInstanceOf(IOException.class)
                .hasMessage("no 5");
        assertThatThrownBy(() -> counters.gather(counter -> counter.run(failing)))
                .isInstanceOf(IOException.class);
        assertThatThrownBy(() -> counters.reduce(Counter::get, 0L, (left, right) -> Math.divideExact(left, 0)))
                .isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> counters.all().get()).isInstanceOf(UnsupportedOperationException.class);
        assertThat(counters.reduce(Counter::get, 0L, Op.sum())).isEqualTo(15);
    }

    @Test
    void voidMethodsThatThrowFailTheArrayOnce() throws Exception {
        Keyed<Object, Counter> counters = counters(6);
        tempo.watch(counters, ENDED);
        counters.at("waiting").start(self -> self.receive(NEVER));
        counters.all().start(self -> {
            throw new IllegalStateException("broken");
        });
        assertThatThrownBy(() -> tempo.join(counters))
                .isInstanceOf(ChareFailedException.class)
                .hasMessageMatching("counters\\[\\d] failed.*broken");
        Ended ended = tempo.receive(ENDED);
        assertThat(ended.proxy()).isEqualTo(counters);
        assertThat(ended.cause()).hasMessage("broken");
        assertThatThrownBy(() -> counters.at(1).get())
                .isInstanceOf(PeerFailedException.class)
                .hasRootCauseMessage("broken");
        assertThatThrownBy(counters::size)
                .isInstanceOf(PeerFailedException.class)
                .hasRootCauseMessage("broken");
    }

    @Test
    void aFactoryThatThrowsFailsTheArray() {
        Keyed<Object, Counter> counters = tempo.keyed(Counter.class, KeyedSpec.named("unmade"), self -> {
            throw new IOException("no " + self.key());
        });
        counters.at(3).add(1);
        assertThatThrownBy(tempo::awaitAll)
                .isInstanceOf(ChareFailedException.class)
                .hasRootCauseMessage("no 3");
    }

    @Test
    void stoppingEndsRunningCallsAndIsNoFailure() throws Exception {
        Keyed<Object, Counter> counters = counters(6);
        counters.all().start(self -> self.receive(NEVER));
        Pending<Long> unanswered = counters.at(1).getLater();
        assertThat(tempo.join(counters, MOMENT)).isFalse();
        tempo.stop(counters);
        tempo.join(counters);
        assertThatThrownBy(unanswered::await)
                .isInstanceOf(PeerFailedException.class)
                .hasMessageContaining("counters[1] has ended");
        counters.at(1).add(1);
        assertThatThrownBy(() -> counters.gather(Counter::get)).isInstanceOf(PeerFailedException.class);
    }

    @Test
    void awaitAllWaitsForAChainOfCalls() throws Exception {
        Keyed<Object, Counter> counters = counters();
        counters.at(30).start(KeyedTest::countDown);
        tempo.awaitAll();
        assertThat(counters.at(0).get()).isEqualTo(1);
    }

    private static void countDown(Element<Object, Counter> self) throws Exception {
        int key = (Integer) self.key();
        if (key == 1) {
            self.siblings().at(0).add(1);
        } else {
            self.siblings().at(key - 1).start(KeyedTest::countDown);
        }
    }

    @Test
    void anElementThatWaitsForItselfIsADeadlock() {
        Keyed<Object, Counter> counters = counters(2);
        assertThatThrownBy(() -> counters.at(1).waitFor(1))
                .isInstanceOf(DeadlockException.class)
                .hasMessageContaining("counters[1]");
        assertThatThrownBy(() -> counters.at(1).run(self -> self.siblings().reduce(Counter::get, 0L, Op.sum())))
                .isInstanceOf(DeadlockException.class);
    }

    @Test
    @FewSeeds(oneIn = 20)
    void aDeadlockReportNamesWaitingElementsAndNoIdleOnes() throws Exception {
        Keyed<Object, Counter> counters = counters(6);
        counters.at(new Place("x", List.of(1), Colour.RED)).start(self -> self.receive(NEVER));
        assertThatThrownBy(tempo::awaitAll)
                .isInstanceOf(DeadlockException.class)
                .hasMessageContainingAll(
                        "all 2 live chares", "counters[Place(x, (1), RED)] waits at KeyedTest.java", "never");
        tempo.join(counters);
    }

    @Test
    void selfWorksOnlyInItsElementsCalls() {
        Keyed<Object, Counter> counters = counters();
        assertThatThrownBy(() ->
                        counters.at(1).run(self -> self.siblings().at(2).run(other -> (long) self.receive(NUMBER))))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("counters[1]");
    }

    @Test
    void phasesWaitForQuiescenceAndEndAtTheirCondition() {
        record State(Keyed<Object, Counter> counters, long seen) {}
        State last = tempo.compute(Phases.<State>of(
                        100,
                        self -> new State(
                                self.keyed(Counter.class, KeyedSpec.named("counters"), SimpleCounter::new), 0),
                        (self, state, phase) -> {
                            assertThat(state.counters.at(0).get()).isEqualTo(phase);
                            state.counters.at(8).start(KeyedTest::countDown);
                            return new State(state.counters, phase + 1);
                        })
                .until(state -> state.seen == 3));
        assertThat(last.counters.at(0).get()).isEqualTo(3);
    }

    @Test
    void phasesThrowWhatTheyOrTheirElementsThrow() {
        Keyed<Object, Counter> counters = counters();
        assertThatThrownBy(() -> tempo.compute(Phases.of(2, self -> 0, (self, state, phase) -> {
                    throw new IOException("checked");
                })))
                .isInstanceOf(ChareFailedException.class)
                .hasRootCauseMessage("checked");
        assertThatThrownBy(() -> tempo.compute(Phases.of(2, self -> 0, (self, state, phase) -> {
                    counters.at(1).append(new int[0]);
                    return state;
                })))
                .isInstanceOf(ChareFailedException.class)
                .hasCauseInstanceOf(ArrayIndexOutOfBoundsException.class);
    }
}
