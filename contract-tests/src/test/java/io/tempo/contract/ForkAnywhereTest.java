package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.Chare;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.Computation;
import io.tempo.DeadlockException;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What {@code forkAnywhere} promises wherever a fork runs. The simulator's tests cover speed, traffic and lost nodes. */
@FewSeeds(oneIn = 5)
class ForkAnywhereTest extends Contract {
    private static final Duration WORK = Duration.ofNanos(300_000);

    /** More than any host of these tests has cores. */
    private static final int MANY = 8 + 4 * Runtime.getRuntime().availableProcessors();

    /** Keeps a core busy, in a real run and in a simulation. */
    private static void work(Chare self) {
        self.declareWork(WORK);
        for (long start = System.nanoTime(); !isSimulated(self) && System.nanoTime() - start < WORK.toNanos(); ) {
            Thread.onSpinWait();
        }
    }

    private static boolean isSimulated(Chare self) {
        return self.config().getString("tempo.transport").equals("simulated");
    }

    private static <R> List<Pending<R>> forkMany(Chare self, Computation<Chare, R> body) {
        return IntStream.range(0, MANY)
                .mapToObj(fork -> self.<R>forkAnywhere(body))
                .toList();
    }

    /**
     * Forks until some forks are stolen, and returns what those gave or threw. In one JVM, all forks count as stolen.
     */
    private List<Object> outcomesOfStolen(Computation<Chare, Object> body) {
        List<Object> outcomes = new ArrayList<>();
        while (outcomes.isEmpty()) {
            for (Pending<Object> fork : forkMany(tempo, self -> {
                work(self);
                return self.node() == 0 && self.nodes() > 1 ? null : body.run(self);
            })) {
                Throwable thrown = catchThrowable(fork::await);
                outcomes.add(thrown != null ? thrown : fork.await());
            }
            outcomes.removeIf(Objects::isNull);
        }
        return outcomes;
    }

    private static long fibonacci(Chare self, int n) {
        if (n < 2) {
            work(self);
            return n;
        }
        Pending<Long> first = self.forkAnywhere(child -> fibonacci(child, n - 1));
        return fibonacci(self, n - 2) + first.await();
    }

    @Test
    void aRecursionGivesTheSerialAnswer() {
        assertThat(fibonacci(tempo, 10)).isEqualTo(55);
    }

    @Test
    void aStolenForkIsAChareLikeAnyOther() {
        ChareProxy main = tempo.proxy();
        for (Object proxy : outcomesOfStolen(self -> {
            self.send(main, NUMBER, self.fork(child -> 7).await());
            return self.proxy();
        })) {
            assertThat(tempo.poll(NUMBER.from((ChareProxy) proxy), Duration.ZERO))
                    .as("what it sent before it ended")
                    .hasValueSatisfying(message -> assertThat(message.value()).isEqualTo(7));
            tempo.join((ChareProxy) proxy);
        }
    }

    @Test
    void aFailureOrAStopReachesTheCaller() {
        assertThat(outcomesOfStolen(self -> Math.divideExact(1, 0)))
                .allSatisfy(thrown -> assertThat((Throwable) thrown)
                        .isInstanceOf(ChareFailedException.class)
                        .hasCauseInstanceOf(ArithmeticException.class));
        assertThat(outcomesOfStolen(self -> {
                    self.stop(self.proxy());
                    return self.receive(NEVER);
                }))
                .allSatisfy(thrown -> assertThat((Throwable) thrown)
                        .isInstanceOf(PeerFailedException.class)
                        .hasMessageContaining("was stopped before it had a result"));
        assertThat(outcomesOfStolen(self -> new StringJoiner("")))
                .allSatisfy(thrown -> assertThat((Throwable) thrown).hasMessageContaining("StringJoiner"));
    }

    @Test
    void nullAndLongResultsArrive() {
        assertThat(forkMany(tempo, self -> null)).allMatch(fork -> fork.await() == null);
        assertThat(outcomesOfStolen(self -> IntStream.range(0, 30_000).toArray()))
                .allMatch(result ->
                        Arrays.equals((int[]) result, IntStream.range(0, 30_000).toArray()));
    }

    @Test
    void awaitAllWaitsForForksThatNobodyAwaitsAndThrowsTheirFailures() {
        ChareProxy main = tempo.proxy();
        tempo.spawn(
                far,
                parent -> forkMany(
                        parent,
                        self -> self.forkAnywhere(child -> {
                                    work(child);
                                    child.send(main, GO, true);
                                    return 0;
                                })
                                != null));
        tempo.awaitAll();
        takeAtOnce(MANY);

        tempo.forkAnywhere(self -> Math.divideExact(1, 0));
        assertThatThrownBy(tempo::awaitAll).hasCauseInstanceOf(ArithmeticException.class);
    }

    @Test
    void theJobIsNotQuietWhileAForkOrItsResultWaits() {
        ChareProxy main = tempo.proxy();
        tempo.spawn(far, self -> {
            fibonacci(self, 7);
            self.send(main, GO, true);
        });
        tempo.awaitQuiescence();
        takeAtOnce(1);
    }

    private void takeAtOnce(int messages) {
        for (int message = 0; message < messages; message++) {
            assertThat(tempo.poll(GO, Duration.ZERO)).isPresent();
        }
    }

    @Test
    void inAJobOfSeveralNodesABodyGetsItsCapturesAsTheyWereAtTheCall() {
        int[] counter = {0};
        List<Pending<Integer>> forks = new ArrayList<>();
        while (forks.size() < MANY) {
            forks.add(tempo.forkAnywhere(self -> counter[0]));
            if (far == 0) {
                forks.getLast().await();
            }
            counter[0]++;
        }
        assertThat(forks.stream().map(Pending::await))
                .containsExactlyElementsOf(IntStream.range(0, MANY).boxed().toList());
    }

    @Test
    @FewSeeds(oneIn = 200)
    void aBodyThatCannotBeCopiedStaysOnItsNode() {
        StringJoiner text = new StringJoiner("").add("four");
        assertThat(forkMany(tempo, self -> {
                    work(self);
                    return text.length() + self.node();
                }))
                .allMatch(fork -> fork.await() == 4);
    }

    @Test
    void forksThatWaitForEachOtherAllBegin() {
        ChareProxy main = tempo.proxy();
        List<Pending<Boolean>> forks = forkMany(tempo, self -> {
            self.send(main, GO, true);
            return self.receive(GO);
        });
        release(forks);
    }

    @Test
    @FewSeeds(oneIn = 50)
    void forksThatPollKeepNoOtherFromBeginning() {
        ChareProxy main = tempo.proxy();
        release(forkMany(tempo, self -> {
            self.send(main, GO, true);
            while (!self.probe(GO)) {
                self.declareWork(WORK);
            }
            return self.receive(GO);
        }));
    }

    @Test
    @FewSeeds(oneIn = 0)
    void forksThatBlockOutsideTempoKeepNoOtherFromBeginning() {
        ChareProxy main = tempo.proxy();
        List<Pending<Boolean>> forks = forkMany(tempo, self -> {
            self.send(main, GO, true);
            Thread.sleep(Duration.ofDays(1));
            return true;
        });
        sendersOf(forks).forEach(tempo::stop);
        forks.forEach(fork -> assertThatThrownBy(fork::await).isInstanceOf(PeerFailedException.class));
    }

    private List<ChareProxy> sendersOf(List<Pending<Boolean>> forks) {
        return forks.stream().map(fork -> tempo.receiveMessage(GO).source()).toList();
    }

    private void release(List<Pending<Boolean>> forks) {
        sendersOf(forks).forEach(fork -> tempo.send(fork, GO, true));
        assertThat(forks).allMatch(Pending::await);
    }

    @Test
    @FewSeeds(oneIn = 200)
    void aStreamOfForksStarvesNeitherAnOlderForkNorAChareThatWakes() {
        assertThat(tempo.forkAnywhere(parent -> {
                            ChareProxy streamer = parent.spawn(self -> streamUntilTold(self));
                            parent.sleep(Duration.ofMillis(1));
                            parent.forkAnywhere(self -> {
                                self.send(streamer, GO, true);
                                return true;
                            });
                            parent.join(streamer);
                            return true;
                        })
                        .await())
                .isTrue();
    }

    /** Always has forks in the queue, which are deeper than the one that will tell it. */
    private static void streamUntilTold(Chare self) {
        ChareProxy streamer = self.proxy();
        self.forkAnywhere(outer -> outer.forkAnywhere(inner -> {
                    inner.send(streamer, GO, true);
                    List<Pending<Integer>> window = new ArrayList<>();
                    while (!inner.probe(GO)) {
                        window.add(inner.forkAnywhere(leaf -> 0));
                        if (window.size() > MANY) {
                            window.removeFirst().await();
                        }
                    }
                    return inner.receive(GO);
                })
                .await());
        List<ChareProxy> senders = List.of(
                self.receiveMessage(GO).source(), self.receiveMessage(GO).source());
        senders.forEach(sender -> self.send(sender, GO, true));
    }

    @Test
    @FewSeeds(oneIn = 200)
    void aDeadlockOfForksIsReportedWithTheirNames() {
        List<Pending<Boolean>> forks = forkMany(tempo, self -> {
            work(self);
            return self.receive(NEVER);
        });
        assertThatThrownBy(forks.getLast()::await)
                .isInstanceOf(DeadlockException.class)
                .hasMessageContainingAll("all " + (MANY + 1) + " live chares", "for the result of chare#");
    }
}
