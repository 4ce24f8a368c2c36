package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.Chare;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.Computation;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.LimitExceededException;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Tag;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** What cancelling, sent Pendings, futures and delayed calls promise. The simulator's tests cover nodes that end. */
@FewSeeds(oneIn = 10)
class TasksTest extends Contract {
    private static final Tag<Pending<Integer>> PENDING = Tag.of("pending");
    private static final Tag<ChareProxy> BEGUN = Tag.of("begun");

    /** Returns a fork that gives the first number that it is sent, once it has begun. */
    private Pending<Integer> forkWaiting(boolean isPlaced) {
        ChareProxy main = tempo.proxy();
        Computation<Chare, Integer> body = self -> {
            self.send(main, BEGUN, self.proxy());
            return self.receive(NUMBER);
        };
        return isPlaced ? tempo.fork(far, body) : tempo.forkRetried(2, body);
    }

    @Test
    void tasksPassPendingsOnWhileTheSubmitterGoesOn() {
        Pending<Integer> source = forkWaiting(true);
        List<Pending<Integer>> graph = new ArrayList<>(List.of(source, source));
        for (int task = 2; task < 10; task++) {
            List<Pending<Integer>> inputs = List.copyOf(graph.subList(task - 2, task));
            Computation<Chare, Integer> sum =
                    self -> inputs.getFirst().await() + inputs.getLast().await();
            graph.add(task % 2 == 0 ? tempo.fork(task % tempo.nodes(), sum) : tempo.forkAnywhere(sum));
        }
        assertThat(graph.getLast().isDone()).isFalse();

        tempo.send(tempo.receive(BEGUN), NUMBER, 1);

        assertThat(graph.stream().map(Pending::await)).containsExactly(1, 1, 2, 3, 5, 8, 13, 21, 34, 55);
    }

    @Test
    void aPendingOutlivesTheChareThatMadeItAndCanBeSentOn() {
        ChareProxy main = tempo.proxy();
        Pending<Integer> inner = tempo.<Pending<Integer>>fork(
                        far,
                        self -> self.<Integer>fork(child -> {
                            child.send(main, BEGUN, child.proxy());
                            return child.receive(NUMBER);
                        }))
                .await();
        ArrayProxy readers = tempo.array(
                3, self -> self.send(main, NUMBER, self.receive(PENDING).await()));
        tempo.sendAll(readers, PENDING, inner);

        tempo.send(tempo.receive(BEGUN), NUMBER, 7);

        assertThat(List.of(tempo.receive(NUMBER), tempo.receive(NUMBER), tempo.receive(NUMBER), inner.await()))
                .containsOnly(7);
    }

    @Test
    void eachCopyHasAResultOfItsOwn() {
        for (int length : new int[] {1, 5000}) {
            Pending<int[]> zeros = tempo.fork(far, self -> new int[length]);
            Tag<Pending<int[]>> tag = Tag.of("array");
            tempo.send(tempo.proxy(), tag, zeros);
            zeros.await()[0] = 1;
            tempo.send(tempo.proxy(), tag, zeros);

            tempo.receive(tag).await()[0] = 2;

            assertThat(tempo.receive(tag).await()).hasSize(length).containsOnly(0);
        }
    }

    @Test
    void aFailureReachesEveryCopyAndIsThrownAtTheEndIfNobodyAwaitsOne() {
        Computation<Chare, Integer> failing = self -> {
            throw new IOException("no such input");
        };
        Pending<Integer> awaited = tempo.fork(failing);
        String seen = tempo.<String>fork(far, self -> {
                    Throwable thrown = catchThrowable(awaited::await);
                    return thrown.getClass().getSimpleName() + " " + thrown.getCause();
                })
                .await();
        assertThat(seen).isEqualTo("ChareFailedException java.io.IOException: no such input");
        tempo.awaitAll();

        tempo.send(tempo.proxy(), PENDING, tempo.fork(far, failing));
        Pending<Integer> unused = tempo.receive(PENDING);
        assertThatThrownBy(tempo::awaitAll).hasRootCauseMessage("no such input");
    }

    @Test
    void pendingsOfCollectivesAndSharedValuesThatHoldOneAreRefused() {
        assertThat(failureOf(1, self -> self.send(0, PENDING, self.allreduceAsync(1, Op.<Integer>sum()))))
                .hasMessageContaining("of no fork or call");
        assertThatThrownBy(() -> tempo.share(List.of(tempo.fork(self -> 1))))
                .hasMessageContaining("await it, and keep the result");
    }

    @Test
    void aRunningForkIsStoppedThroughItsPendingOrACopyAndThatIsNoFailure() {
        for (int way = 0; way < 4; way++) {
            Pending<Integer> fork = forkWaiting(way % 2 == 0);
            ChareProxy running = tempo.receive(BEGUN);
            Pending<String> bystander = tempo.fork(
                    far, self -> catchThrowable(fork::await).getClass().getSimpleName());

            assertThat(
                            way < 2
                                    ? fork.cancel()
                                    : tempo.<Boolean>fork(far, self -> fork.cancel() && fork.isDone())
                                            .await())
                    .isTrue();

            assertThat(fork.isDone()).isTrue();
            assertThat(fork.cancel()).isFalse();
            assertThatThrownBy(fork::await).isInstanceOf(CancellationException.class);
            assertThat(bystander.await()).isEqualTo("CancellationException");
            tempo.join(running);
        }
    }

    @Test
    void aCancelThatRacesWithAFailureEitherHidesItOrLeavesItToAwait() {
        for (int round = 0; round < 8; round++) {
            Computation<Chare, Integer> failing = self -> {
                throw new IllegalStateException("broken");
            };
            Pending<Integer> fork = round % 2 == 0 ? tempo.fork(far, failing) : tempo.forkAnywhere(failing);
            tempo.sleep(Duration.ofNanos(round * 40_000L));

            Class<?> expected = fork.cancel() ? CancellationException.class : ChareFailedException.class;

            assertThatThrownBy(fork::await).isInstanceOf(expected);
        }
    }

    @Test
    void aFinishedForkKeepsItsResultAndACancelledOneCanCancelItsOwnForks() {
        Pending<Integer> finished = tempo.forkAnywhere(self -> 3);
        finished.await();
        assertThat(finished.cancel()).isFalse();
        assertThat(finished.await()).isEqualTo(3);

        ChareProxy main = tempo.proxy();
        Pending<Boolean> parent = tempo.fork(far, self -> {
            List<Pending<Boolean>> children = List.of(
                    self.fork(0, child -> child.receive(NEVER)), self.forkAnywhere(child -> child.receive(NEVER)));
            try {
                self.send(main, GO, true);
                return children.getFirst().await();
            } finally {
                children.forEach(Pending::cancel);
            }
        });
        tempo.receive(GO);
        assertThat(parent.cancel()).isTrue();
        tempo.awaitAll();
    }

    @Test
    void anExceptionOfTheBodyIsNotRetried() {
        ChareProxy main = tempo.proxy();
        Pending<Integer> fork = tempo.forkRetried(3, self -> {
            self.send(main, GO, true);
            throw new IOException("bad input");
        });

        assertThatThrownBy(fork::await).isInstanceOf(ChareFailedException.class).hasRootCauseMessage("bad input");
        assertThat(tempo.receive(GO)).isTrue();
        assertThatThrownBy(() -> tempo.forkRetried(0, self -> 1)).hasMessageContaining("1 attempt or more");
    }

    public interface Latch {
        /** Completes at the next {@link #add}, with all numbers so far. */
        CompletableFuture<List<Integer>> next();

        CompletableFuture<List<Integer>> now();

        Pending<List<Integer>> nextAsPending();

        Pending<Pending<Integer>> forkOf(int number);

        void add(int... added);

        void fail();
    }

    private static final class ListLatch implements Latch {
        private final Chare self;
        private final List<Integer> numbers = new ArrayList<>();
        private CompletableFuture<List<Integer>> next = new CompletableFuture<>();

        ListLatch(Chare self) {
            this.self = self;
        }

        @Override
        public CompletableFuture<List<Integer>> next() {
            return next;
        }

        @Override
        public CompletableFuture<List<Integer>> now() {
            return CompletableFuture.completedFuture(numbers);
        }

        @Override
        public Pending<List<Integer>> nextAsPending() {
            return Pending.from(next);
        }

        @Override
        public Pending<Pending<Integer>> forkOf(int number) {
            return Pending.of(self.fork(child -> number));
        }

        @Override
        public void add(int... added) {
            Arrays.stream(added).forEach(numbers::add);
            next.complete(numbers);
            next = new CompletableFuture<>();
        }

        @Override
        public void fail() {
            next.completeExceptionally(new IOException("closed"));
        }
    }

    /** A gather gives the value of a future, and not the future. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private static final Actors.Call<Latch, Object> NUMBERS = Latch::now;

    private Latch latch() {
        return Actors.proxy(Latch.class, tempo.spawn(far, Actors.serving(ListLatch::new)));
    }

    private Keyed<Integer, Latch> latches() {
        return tempo.keyed(Latch.class, KeyedSpec.named("latches"), ListLatch::new);
    }

    @Test
    void anEntryMethodMayReturnAFutureThatALaterCallCompletes() {
        for (Latch latch : List.of(latch(), latches().at(1))) {
            CompletableFuture<List<Integer>> first = latch.next();
            Pending<List<Integer>> sent = latch.nextAsPending();
            Pending<List<Integer>> elsewhere = tempo.fork(far, self -> sent.await());
            assertThat(sent.cancel()).isFalse();
            latch.add(1);
            latch.add(2);
            CompletableFuture<List<Integer>> failed = latch.next();
            latch.fail();

            assertThat(Pending.from(first).await()).containsExactly(1);
            assertThat(elsewhere.await()).containsExactly(1);
            assertThat(Pending.from(latch.now()).await()).containsExactly(1, 2);
            assertThat(latch.forkOf(5).await().await()).isEqualTo(5);
            assertThatThrownBy(Pending.from(failed)::await)
                    .isInstanceOf(CompletionException.class)
                    .cause()
                    .isInstanceOf(IOException.class);
            tempo.stop(Actors.addressOf(latch));
        }
    }

    @Test
    void aFutureThatItsActorLeavesOpenFailsTheCallAndLetsTheJobFallQuiet() {
        for (Latch latch : List.of(latch(), latches().at(1))) {
            Pending<List<Integer>> open = Pending.from(latch.next());
            latch.forkOf(0).await();

            tempo.stop(Actors.addressOf(latch));

            assertThatThrownBy(open::await).isInstanceOf(PeerFailedException.class);
            tempo.awaitQuiescence();
        }
    }

    @Test
    void gatherWaitsForFutures() {
        Keyed<Integer, Latch> elements = latches();
        Actors<Latch> actors = tempo.actors(Latch.class, ArraySpec.of(2), ListLatch::new);
        elements.at(4).add(4);
        actors.all().add(5);

        assertThat(elements.gather(NUMBERS)).isEqualTo(Map.of(4, List.of(4)));
        assertThat(actors.gather(NUMBERS)).containsExactly(List.of(5), List.of(5));
        tempo.stop(elements);
        tempo.stop(actors.collection());
    }

    @Test
    void aWaitForAStageCanTimeOutBeCancelledAndBeStopped() {
        CompletableFuture<Integer> never = new CompletableFuture<>();
        Pending<Integer> pending = Pending.from(never);
        assertThatThrownBy(() -> pending.await(Duration.ofMillis(1))).isInstanceOf(LimitExceededException.class);
        assertThat(pending.cancel()).isTrue();
        assertThatThrownBy(pending::await).isInstanceOf(CancellationException.class);
        assertThat(never).isNotDone();

        ChareProxy main = tempo.proxy();
        ChareProxy waiter = tempo.spawn(far, self -> {
            self.send(main, GO, true);
            Pending.from(new CompletableFuture<>()).await();
        });
        tempo.receive(GO);
        tempo.stop(waiter);
        tempo.awaitQuiescence();
    }

    private record Closing(String name) implements Runnable, AutoCloseable {
        static final Map<String, Boolean> WAS_INTERRUPTED = new ConcurrentHashMap<>();

        @Override
        public void run() {
            throw new IllegalStateException("broken");
        }

        @Override
        public void close() {
            assertThat(WAS_INTERRUPTED.put(name, Thread.currentThread().isInterrupted()))
                    .isNull();
        }
    }

    @Test
    void anActorIsClosedOnceWhenItIsStoppedOrFails() {
        ChareProxy main = tempo.proxy();
        for (boolean fails : new boolean[] {false, true}) {
            ChareProxy actor = tempo.spawn(far, Actors.serving(self -> {
                self.send(main, GO, true);
                return new Closing("actor");
            }));
            tempo.receive(GO);
            tempo.awaitQuiescence();

            if (fails) {
                Actors.proxy(Runnable.class, actor).run();
                assertThatThrownBy(() -> tempo.join(actor)).hasRootCauseMessage("broken");
            } else {
                tempo.stop(actor);
                tempo.join(actor);
            }

            assertThat(tempo.fork(far, self -> Closing.WAS_INTERRUPTED.remove("actor"))
                            .await())
                    .isFalse();
        }
    }

    @Test
    void delayedCallsArriveLateInOrderAndAfterTheirCallerHasEnded() {
        Keyed<Integer, Latch> elements = latches();
        Actors<Latch> actors = tempo.actors(Latch.class, ArraySpec.of(2), ListLatch::new);
        elements.at(1).add();
        for (Latch target : List.of(actors.at(1), actors.all(), elements.at(1), elements.all())) {
            Latch later = Actors.after(MOMENT, target);
            Duration start = tempo.now();
            tempo.join(tempo.spawn(far, self -> {
                int[] reused = {0};
                for (reused[0] = 0; reused[0] < 4; reused[0]++) {
                    later.add(reused);
                }
            }));
            tempo.awaitQuiescence();
            assertThat(tempo.now().minus(start)).isGreaterThan(MOMENT.dividedBy(2));
        }

        assertThat(actors.gather(NUMBERS)).containsExactly(List.of(0, 1, 2, 3), List.of(0, 1, 2, 3, 0, 1, 2, 3));
        assertThat(Pending.from(elements.at(1).now()).await()).containsExactly(0, 1, 2, 3, 0, 1, 2, 3);
        tempo.stop(elements);
        tempo.stop(actors.collection());
    }

    @Test
    void aDelayedCallEndsWithItsTargetAndHasNoResult() {
        for (Latch latch : List.of(latch(), latches().at(1))) {
            Latch later = Actors.after(Duration.ofDays(1), latch);
            Duration start = tempo.now();
            later.add(1);
            assertThatThrownBy(later::now).isInstanceOf(UnsupportedOperationException.class);
            assertThat(Pending.from(latch.now()).await()).isEmpty();

            tempo.stop(Actors.addressOf(later));

            tempo.awaitAll();
            assertThat(tempo.now().minus(start)).isLessThan(Duration.ofHours(1));
        }
        assertThatThrownBy(() -> Actors.after(MOMENT, "text")).hasMessageContaining("typed proxy");
    }
}
