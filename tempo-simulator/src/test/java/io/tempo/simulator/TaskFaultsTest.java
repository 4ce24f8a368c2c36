package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.Chare;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.Computation;
import io.tempo.DeadlockException;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.LimitExceededException;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Phases;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Retried, cancelled and sent forks, futures and delayed calls, while nodes end and programs roll back. */
class TaskFaultsTest extends WithChangingNodes {
    private static final String CONTINUES = "cluster.on-worker-loss = continue\n";
    private static final Tag<Pending<long[]>> PENDING = Tag.of("pending");
    private static final int TASKS = 24;

    /** Forks squares that take a millisecond each, and send their number when they begin. */
    private static List<Pending<Integer>> squares(Chare self, int attempts) {
        ChareProxy caller = self.proxy();
        return IntStream.range(0, TASKS)
                .mapToObj(task -> self.<Integer>forkRetried(attempts, fork -> {
                    fork.send(caller, NUMBER, task);
                    fork.declareWork(MILLI);
                    return task * task;
                }))
                .toList();
    }

    private static void assertSquares(List<Pending<Integer>> squares) {
        assertThat(squares.stream().map(Pending::await).toList())
                .isEqualTo(
                        IntStream.range(0, TASKS).mapToObj(task -> task * task).toList());
    }

    private static List<Integer> begun(Tempo tempo) {
        List<Integer> tasks = new ArrayList<>();
        while (tempo.probe(NUMBER)) {
            tasks.add(tempo.receive(NUMBER));
        }
        return tasks;
    }

    /** Keeps node 0's core busy, so that node 1 steals the fork. It takes ten seconds there, and no time elsewhere. */
    private static Pending<Integer> slowOnNodeOne(Tempo tempo, int attempts) {
        ChareProxy main = tempo.proxy();
        Pending<Integer> fork = tempo.forkRetried(attempts, self -> {
            if (self.node() == 1) {
                self.send(main, NUMBER, 1);
                self.sleep(Duration.ofSeconds(10));
            }
            return self.node();
        });
        tempo.declareWork(MILLI);
        tempo.receive(NUMBER);
        return fork;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void retriedForksGiveEveryResultWhenNodesAreLostAndLeave(int seed) {
        String faults =
                fault("dead", 1 + seed % 2, 700 + 300 * seed) + fault("leaving", 3, 1500) + fault("dead", 4, 2500);
        try (Tempo tempo = job(5, seed(seed) + CONTINUES + faults)) {
            assertSquares(squares(tempo, 4));
            tempo.awaitAll();
            assertThat(begun(tempo)).hasSizeGreaterThan(TASKS);
        }
    }

    @Test
    void underFailALossFailsTheJobAllTheSame() {
        try (Tempo tempo = job(2, fault("dead", 1, 5000))) {
            assertThatThrownBy(slowOnNodeOne(tempo, 3)::await)
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("node 1 is lost");
        }
    }

    @Test
    void aForkFailsWhenTheNodeOfItsLastAttemptIsLost() {
        try (Tempo tempo = job(3, CONTINUES + fault("dead", 1, 5000) + fault("dead", 2, 20_000))) {
            List<Pending<Integer>> forks = IntStream.range(0, 6)
                    .mapToObj(task -> tempo.<Integer>forkRetried(2, self -> {
                        self.sleep(Duration.ofSeconds(1));
                        return self.node();
                    }))
                    .toList();
            tempo.declareWork(Duration.ofMillis(15));

            List<Throwable> thrown =
                    forks.stream().map(fork -> catchThrowable(fork::await)).toList();

            // The forks of node 1 have had their second attempt on node 2, and those of node 2 on node 0.
            assertThat(thrown).containsNull();
            assertThat(thrown.stream().filter(Objects::nonNull))
                    .isNotEmpty()
                    .allSatisfy(failure -> assertThat(failure)
                            .isInstanceOf(ChareFailedException.class)
                            .hasMessageContaining("node 2 is lost"));
        }
    }

    @ParameterizedTest
    @CsvSource({"2, false, 0", "2, true, 0", "1, false, 1"})
    void aLeavingNodeHandsOverARunningForkUnlessThatIsInItsLastAttempt(int attempts, boolean isSignalled, int node) {
        try (Tempo tempo = job(2, isSignalled ? "simulation.faults += { kind = sigterm, node = 1, at = 5ms }" : "")) {
            Pending<Integer> fork = slowOnNodeOne(tempo, attempts);
            if (!isSignalled) {
                tempo.removeNode(1);
            }

            assertThat(fork.await()).isEqualTo(node);
        }
    }

    @Test
    void aRetriedForkThatNobodyAwaitsRunsToItsEndWhenItsCallersNodeAndThenItsOwnLeave() {
        try (Tempo tempo = job(3, "")) {
            ChareProxy main = tempo.proxy();
            tempo.spawn(1, self -> {
                Pending<Integer> unused = self.forkRetried(3, fork -> {
                    fork.send(main, NUMBER, fork.node());
                    fork.sleep(Duration.ofSeconds(1));
                    fork.send(main, NUMBER, -1);
                    return 0;
                });
                self.declareWork(MILLI);
            });
            // Nodes 0 and 1 are busy, so node 2 steals the fork.
            tempo.declareWork(MILLI.multipliedBy(3));
            assertThat(tempo.receive(NUMBER)).isEqualTo(2);

            tempo.removeNode(1);
            assertThat(tempo.probe(NUMBER)).isFalse();
            tempo.removeNode(2);

            tempo.awaitAll();
            assertThat(begun(tempo)).containsExactly(-1);
        }
    }

    public interface Diary {
        void write(int entry);

        /** Has the entries from 0 up to {@code count} written after a minute, and returns the element's node. */
        int writeLater(int count);

        /** Completes with the number of entries after a second. */
        CompletableFuture<Integer> slowCount();

        List<Integer> entries();
    }

    private static final class ListDiary implements Diary {
        private final Element<Long, Diary> self;
        private final List<Integer> entries = new ArrayList<>();

        ListDiary(Element<Long, Diary> self) {
            this.self = self;
        }

        @Override
        public void write(int entry) {
            entries.add(entry);
        }

        @Override
        public int writeLater(int count) {
            Diary later = Actors.after(Duration.ofMinutes(1), self.siblings().at(self.key()));
            IntStream.range(0, count).forEach(later::write);
            return self.node();
        }

        @Override
        public CompletableFuture<Integer> slowCount() {
            int count = entries.size();
            return self.<Integer>fork(0, fork -> {
                        fork.sleep(Duration.ofSeconds(1));
                        return count;
                    })
                    .toFuture();
        }

        @Override
        public List<Integer> entries() {
            return entries;
        }
    }

    private static Tempo storingJob(String settings) {
        return job(3, "simulation.store = \"" + UUID.randomUUID() + "\"\n" + settings);
    }

    /** Returns an element on node 1. A stored one leaves memory after 100 ms without a call. */
    private static Diary diaryOnNodeOne(Tempo tempo, boolean isStored) {
        KeyedSpec<Long> spec = KeyedSpec.named("diaries");
        Keyed<Long, Diary> diaries = tempo.keyed(
                Diary.class, isStored ? spec.stored().idleAfter(Duration.ofMillis(100)) : spec, ListDiary::new);
        return LongStream.range(0, KEYS)
                .mapToObj(diaries::at)
                .filter(diary -> diary.writeLater(0) == 1)
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "true, true"})
    void delayedCallsDoNotHoldUpALeaveAndStillArriveOnTimeAndInOrder(boolean isStored, boolean isSignalled) {
        try (Tempo tempo = storingJob(
                seed(1) + (isSignalled ? "simulation.faults += { kind = sigterm, node = 1, at = 2s }" : ""))) {
            Diary diary = diaryOnNodeOne(tempo, isStored);
            diary.writeLater(5);

            if (!isSignalled) {
                tempo.removeNode(1);
            }

            tempo.sleep(Duration.ofSeconds(59).minus(tempo.now()));
            assertThat(tempo.liveNodes()).containsExactly(0, 2);
            assertThat(diary.entries()).isEmpty();
            tempo.sleep(Duration.ofSeconds(3));
            assertThat(diary.entries()).containsExactly(0, 1, 2, 3, 4);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLeaveWaitsForTheFutureOfAnElement(boolean isStored) {
        try (Tempo tempo = storingJob("")) {
            Diary diary = diaryOnNodeOne(tempo, isStored);
            diary.write(7);
            Pending<Integer> count = Pending.from(diary.slowCount());
            diary.entries();

            tempo.removeNode(1);

            assertThat(count.await()).isOne();
            assertThat(diary.entries()).containsExactly(7);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void noCancelledForkBeginsOrFailsTheJobWhereverItIs(int seed) {
        String faults = seed < 2 ? "" : fault(seed < 4 ? "dead" : "leaving", 2, 300 + 200 * seed);
        try (Tempo tempo = job(4, seed(seed) + CONTINUES + faults)) {
            List<Pending<Integer>> squares = squares(tempo, 1 + seed % 2);
            tempo.sleep(Duration.ofNanos(900_000));

            List<Pending<Integer>> finished =
                    squares.reversed().stream().filter(fork -> !fork.cancel()).toList();

            assertThat(finished).noneMatch(fork -> catchThrowable(fork::await) instanceof CancellationException);
            Duration cancelledAt = tempo.now();
            tempo.awaitAll();
            assertThat(tempo.now().minus(cancelledAt)).isLessThan(MILLI.multipliedBy(2));
            assertThat(begun(tempo)).hasSizeLessThan(TASKS).doesNotHaveDuplicates();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aForkThatIsCancelledOnADeadNodeIsNeitherRetriedNorReported(boolean isPlaced) {
        try (Tempo tempo = job(2, CONTINUES + fault("dead", 1, 2000))) {
            Pending<Integer> fork = isPlaced ? tempo.fork(1, self -> self.receive(NUMBER)) : slowOnNodeOne(tempo, 2);
            tempo.sleep(Duration.ofMillis(3).minus(tempo.now()));

            assertThat(fork.cancel()).isTrue();

            assertThatThrownBy(fork::await).isInstanceOf(CancellationException.class);
            tempo.awaitAll();
        }
    }

    /** Has node 1 send the main chare the Pending of a long result, which is ready after 10 ms. */
    private static void sendFromNodeOne(Tempo tempo) {
        ChareProxy main = tempo.proxy();
        tempo.join(tempo.spawn(
                1,
                self -> self.send(main, PENDING, self.fork(0, fork -> {
                    fork.sleep(Duration.ofMillis(10));
                    return new long[1000];
                }))));
    }

    @Test
    void aCopyThrowsIfItsSendersNodeIsLostFirst() {
        try (Tempo tempo = job(2, CONTINUES + fault("dead", 1, 5000))) {
            sendFromNodeOne(tempo);
            assertThatThrownBy(tempo.receive(PENDING)::await)
                    .isInstanceOf(PeerFailedException.class)
                    .hasMessageContaining("node 1 is lost");
        }
    }

    @Test
    void theCopiesFromANodeThatLeavesStayGoodWhetherTheyAreReadOrNot() {
        try (Tempo tempo = job(2, "")) {
            sendFromNodeOne(tempo);
            sendFromNodeOne(tempo);
            Pending<long[]> read = tempo.receive(PENDING);

            tempo.removeNode(1);

            assertThat(read.await()).hasSize(1000);
            assertThat(tempo.receive(PENDING).await()).hasSize(1000);
        }
    }

    @Test
    void forksThatAwaitEachOtherThroughCopiesAreADeadlock() {
        try (Tempo tempo = job(2, "")) {
            ChareProxy main = tempo.proxy();
            Pending<long[]> first = tempo.fork(1, self -> {
                self.send(main, NUMBER, 0);
                return self.receive(PENDING).await();
            });
            Pending<long[]> second = tempo.fork(1, self -> first.await());
            tempo.send(tempo.receiveMessage(NUMBER).source(), PENDING, second);

            assertThatThrownBy(second::await)
                    .isInstanceOf(DeadlockException.class)
                    .hasMessageContaining("a Pending that node 0 has sent");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOpenStageIsNoDeadlockAndNoQuiescence(boolean isReply) {
        try (Tempo tempo = job(1, "")) {
            CompletableFuture<Integer> stage = new CompletableFuture<>();
            Pending<Integer> result = isReply
                    ? tempo.fork(self -> {
                        Source source = self.actor(Source.class, actor -> () -> Pending.from(stage));
                        int value = source.get().await();
                        self.stop(Actors.addressOf(source));
                        return value;
                    })
                    : tempo.fork(self -> Pending.from(stage).await());
            CompletableFuture<Integer> unused = stage.completeOnTimeout(5, 150, TimeUnit.MILLISECONDS);

            if (isReply) {
                tempo.awaitQuiescence();
                assertThat(result.isDone()).isTrue();
            }
            assertThat(result.await()).isEqualTo(5);
            assertThatThrownBy(() -> tempo.receive(NUMBER)).isInstanceOf(DeadlockException.class);
        }
    }

    public interface Source {
        Pending<Integer> get();
    }

    @Test
    void aStageCanBeAwaitedOutsideAnyJob() {
        CompletableFuture<Integer> stage = new CompletableFuture<>();
        Pending<Integer> pending = Pending.from(stage);
        assertThatThrownBy(() -> pending.await(MILLI)).isInstanceOf(LimitExceededException.class);
        CompletableFuture<Integer> unused = stage.completeOnTimeout(5, 1, TimeUnit.MILLISECONDS);
        assertThat(pending.await()).isEqualTo(5);
        assertThat(pending.toFuture()).isCompletedWithValue(5);
    }

    @Test
    void anElementMovesWithThePendingsInItsMailbox() throws Exception {
        try (Tempo tempo = job(2, "")) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            Tally element = tallies.at(keyOn(1, tallies));
            tempo.send(Actors.addressOf(element), PENDING, tempo.fork(self -> {
                self.sleep(Duration.ofMillis(50));
                return new long[1000];
            }));
            tempo.sleep(MILLI);

            tempo.removeNode(1);

            ChareProxy main = tempo.proxy();
            element.run(self -> self.send(main, NUMBER, self.receive(PENDING).await().length));
            assertThat(tempo.receive(NUMBER)).isEqualTo(1000);
        }
    }

    @Test
    void aPendingCanBePassedOnThousandsOfTimesBeforeItIsDone() {
        try (Tempo tempo = job(1, "")) {
            Pending<long[]> pending = tempo.fork(self -> {
                self.sleep(Duration.ofSeconds(1));
                return new long[3];
            });
            for (int hop = 0; hop < 3000; hop++) {
                tempo.send(tempo.proxy(), PENDING, pending);
                pending = tempo.receive(PENDING);
            }
            assertThat(pending.await()).hasSize(3);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCopyOutsideThrowsIfARollbackUndoesItsWork(boolean isCall) {
        try (Tempo tempo = job(2, checkpoints() + fault("dead", 1, 5000))) {
            Tag<Pending<Integer>> tag = Tag.of("result");
            ChareProxy main = tempo.proxy();
            Computation<Chare, Integer> slow = self -> {
                self.sleep(Duration.ofSeconds(1));
                return 5;
            };
            Source source = tempo.actor(Source.class, actor -> () -> actor.fork(slow));
            ArrayProxy array = tempo.array(2, Steps.<Integer>of(1, self -> 0, (self, state, step) -> {
                if (self.index() == 0) {
                    Pending<Integer> result = isCall ? source.get() : self.fork(slow);
                    self.send(main, tag, result);
                    self.send(main, NUMBER, result.await());
                }
                return state;
            }));

            assertThatThrownBy(tempo.receive(tag)::await)
                    .isInstanceOf(isCall ? PeerFailedException.class : ChareFailedException.class)
                    .hasMessageContaining("roll");

            tempo.join(array);
            assertThat(tempo.receive(NUMBER)).isEqualTo(5);
            assertThat(tempo.probe(tag)).isFalse();
            tempo.stop(Actors.addressOf(source));
        }
    }

    @Test
    void aDelayedProxyInTheStateOfPhasesWorksAfterAResume() throws Exception {
        for (int phases : new int[] {10, 12}) {
            try (Tempo tempo = job(2, checkpoints())) {
                Tally later = tempo.compute(Phases.<Tally>of(
                        phases,
                        self -> Actors.after(MILLI, Tally.array(self, "tallies").at(1L)),
                        (self, state, phase) -> {
                            state.work(Duration.ZERO, phase);
                            return state;
                        }));
                ChareProxy main = tempo.proxy();
                later.run(self -> self.send(main, NUMBER, 1));
                assertThat(tempo.receive(NUMBER)).isOne();
            }
        }
        assertThat(printed.lines()).contains("resuming from phase 10");
    }

    @Test
    void aCheckpointRefusesAPendingAndSaysWhy() {
        try (Tempo tempo = job(2, checkpoints())) {
            assertThatThrownBy(() -> tempo.compute(
                            2,
                            Steps.<Pending<Integer>>of(20, self -> self.fork(fork -> 1), (self, state, step) -> state)))
                    .hasMessageContaining("await it, and keep the result");
            assertThatThrownBy(() -> tempo.compute(Phases.<Pending<Integer>>of(
                            20, self -> self.fork(fork -> 1), (self, state, phase) -> state)))
                    .hasMessageContaining("await it, and keep the result");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aRollbackOfPhasesRunsRetriedForksAndDelayedCallsOnce(int seed) {
        try (Tempo tempo = job(4, seed(seed) + checkpoints() + fault("dead", 2, 9000 + 700 * seed))) {
            Keyed<Long, Tally> tallies = tempo.compute(Phases.<Keyed<Long, Tally>>of(
                    12, self -> Tally.array(self, "tallies"), (self, state, phase) -> {
                        for (long key = 0; key < 6; key++) {
                            Tally later = Actors.after(MILLI, state.at(key));
                            Pending<Long> unused = self.forkRetried(3, fork -> {
                                fork.declareWork(MILLI);
                                later.work(Duration.ZERO, phase);
                                return phase;
                            });
                        }
                        return state;
                    }));

            assertThat(tempo.liveNodes()).doesNotContain(2);
            assertThat(tallies.gather(Tally::value).values())
                    .hasSize(6)
                    .containsOnly(LongStream.range(0, 12).reduce(0, (sum, phase) -> 31 * sum + phase));
        }
    }
}
