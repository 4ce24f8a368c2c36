package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tempo.ArrayProxy;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.ChareStoppedError;
import io.tempo.Ended;
import io.tempo.GroupProxy;
import io.tempo.Inbox;
import io.tempo.LimitExceededException;
import io.tempo.Match;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LifeTest extends Contract {
    @Test
    void arraysLieInBlocksAndGroupsHaveOneMemberANode() {
        assertThat(tempo.compute(7, Chare::node))
                .isEqualTo(far == 0 ? Collections.nCopies(7, 0) : List.of(0, 0, 0, 1, 1, 2, 2));
        assertThat(tempo.compute(2, Chare::node)).containsExactly(0, Math.min(1, far));
        GroupProxy group = tempo.group(self -> {
            assertThat(self.index()).isEqualTo(self.node());
            assertThat(self.size()).isEqualTo(self.nodes());
            assertThat(self.collection()).isInstanceOf(GroupProxy.class);
            assertThat(self.collection().at(self.index())).isEqualTo(self.proxy());
            assertThat(self.config().getInt("tempo.nodes")).isEqualTo(self.nodes());
        });
        tempo.join(group);
        assertThat(new HashSet<>(
                        tempo.compute(3, self -> ProcessHandle.current().pid())))
                .hasSize(setup.hasThreeJvms() ? 3 : 1);
    }

    @Test
    void lookingWithoutWaitingFindsAnEndAtLast() {
        ChareProxy chare = tempo.spawn(far, self -> {});
        while (!tempo.join(chare, Duration.ZERO)) {
            tempo.sleep(Duration.ofMillis(5));
        }
        Pending<Integer> answer = tempo.fork(far, self -> 42);
        while (!answer.isDone()) {
            Thread.onSpinWait();
        }
        assertThat(answer.await()).isEqualTo(42);
    }

    @Test
    void forksNestAcrossNodes() {
        assertThat(fibonacci(tempo, 12)).isEqualTo(144);
    }

    private static int fibonacci(Chare self, int n) {
        if (n < 2) {
            return n;
        }
        Pending<Integer> left = self.fork(n % self.nodes(), child -> fibonacci(child, n - 1));
        return fibonacci(self, n - 2) + left.await();
    }

    @Test
    void aPendingCanTimeOutAndBeAwaitedAgain() {
        ChareProxy main = tempo.proxy();
        Pending<int[]> pending = tempo.fork(far, self -> {
            self.send(main, GO, true);
            return new int[] {self.receive(NUMBER)};
        });
        ChareProxy worker = tempo.receiveMessage(GO).source();
        assertThat(pending.isDone()).isFalse();
        assertThatThrownBy(() -> pending.await(MOMENT)).isInstanceOf(LimitExceededException.class);
        assertThat(tempo.join(worker, MOMENT)).isFalse();
        tempo.send(worker, NUMBER, 5);
        assertThat(pending.await()).containsExactly(5).isSameAs(pending.await());
        assertThat(pending.isDone()).isTrue();
        assertThat(tempo.fork(far, self -> (String) null).await()).isNull();
    }

    @Test
    void messagesComeBeforeTheNewsOfTheEnd() {
        ChareProxy main = tempo.proxy();
        for (int round = 0; round < 50; round++) {
            ArrayProxy array = tempo.array(5, self -> self.send(main, NUMBER, self.index()));
            tempo.watch(array, ENDED);
            for (int i = 0; i < array.size(); i++) {
                assertThat(tempo.receiveMessage(Match.any()).tag()).isEqualTo(NUMBER);
            }
            assertThat(tempo.receive(ENDED)).isEqualTo(new Ended(array, null));
        }
    }

    @Test
    void watchReportsAnEndThatIsPastAndCanBeReceivedFromThatChare() {
        for (int round = 0; round < 100; round++) {
            ChareProxy chare = tempo.spawn(round % tempo.nodes(), self -> {});
            if (round % 2 == 0) {
                tempo.join(chare);
            }
            tempo.watch(chare, ENDED);
            assertThat(tempo.receive(ENDED.from(chare))).isEqualTo(new Ended(chare, null));
        }
    }

    @Test
    void aReceiveFromAnEndedChareThrowsOnceItsMessagesAreUsedUp() {
        ChareProxy main = tempo.proxy();
        ChareProxy sender = tempo.spawn(far, self -> {
            self.send(main, NUMBER, 1);
            self.sleep(MOMENT);
        });
        assertThat(tempo.receive(NUMBER.from(sender))).isEqualTo(1);
        for (int attempt = 0; attempt < 2; attempt++) {
            PeerFailedException thrown =
                    catchThrowableOfType(PeerFailedException.class, () -> tempo.receive(NUMBER.from(sender)));
            assertThat(thrown.proxy()).isEqualTo(sender);
            assertThat(thrown)
                    .hasMessageContainingAll("\"number\"", sender + " has ended")
                    .hasNoCause();
        }
        assertThatThrownBy(() ->
                        tempo.select().on(NUMBER.from(sender), message -> {}).once())
                .isInstanceOf(PeerFailedException.class);
        assertThat(tempo.poll(NUMBER.from(sender), MOMENT)).isEmpty();
        assertThat(tempo.probe(NUMBER.from(sender))).isFalse();
    }

    @Test
    void aReceiveWaitsWhileAnyOfItsSendersLives() {
        ChareProxy main = tempo.proxy();
        ChareProxy gone = tempo.spawn(far, self -> {});
        ChareProxy late = tempo.spawn(far, self -> {
            self.join(gone);
            self.sleep(MOMENT);
            self.send(main, NUMBER, 1);
        });
        Match<Integer> either = Match.anyOf(NUMBER.from(gone), NUMBER.from(late));
        assertThat(tempo.receive(either)).isEqualTo(1);
        assertThatThrownBy(() -> tempo.receive(either)).isInstanceOf(PeerFailedException.class);
    }

    @Test
    void stopUnwindsAChareWithoutFailingItOrItsChildren() {
        ChareProxy main = tempo.proxy();
        ChareProxy parent = tempo.spawn(far, self -> {
            self.spawn(child -> {
                child.send(main, GO, true);
                child.send(main, NUMBER, child.receive(NUMBER));
            });
            try {
                self.receive(NEVER);
            } catch (ChareStoppedError stopped) {
                Thread.interrupted();
                self.sleep(Duration.ofHours(1));
            }
        });
        ChareProxy child = tempo.receiveMessage(GO).source();
        tempo.stop(parent);
        tempo.join(parent);
        tempo.send(child, NUMBER, 3);
        assertThat(tempo.receive(NUMBER)).isEqualTo(3);
    }

    @Test
    @FewSeeds(oneIn = 200)
    void stopInterruptsAChareThatBlocksOutsideTempo() {
        ChareProxy sleeper = tempo.spawn(far, self -> Thread.sleep(Duration.ofHours(1)));
        tempo.watch(sleeper, ENDED);
        tempo.stop(sleeper);
        assertThat(tempo.receive(ENDED).cause()).isNull();
    }

    @Test
    @FewSeeds(oneIn = 10)
    void aStoppedChareHandlesNothingSentAfterTheStop() {
        ChareProxy main = tempo.proxy();
        for (int round = 0; round < 200; round++) {
            ChareProxy chare = tempo.spawn(far, self -> self.send(main, GO, self.receive(GO)));
            tempo.stop(chare);
            tempo.send(chare, GO, true);
            tempo.join(chare);
            assertThat(tempo.probe(GO)).isFalse();
        }
    }

    @Test
    @FewSeeds(oneIn = 10)
    void stoppingABusyCollectionIsNoFailure() {
        ChareProxy main = tempo.proxy();
        for (int round = 0; round < 30; round++) {
            ArrayProxy array = tempo.array(7, self -> {
                self.reduceTo(main, NUMBER, 1, Op.sum());
                while (true) {
                    self.send((self.index() + 1) % self.size(), GO, true);
                    self.receive((self.index() + self.size() - 1) % self.size(), GO);
                    self.barrier();
                }
            });
            assertThat(tempo.receive(NUMBER)).isEqualTo(7);
            tempo.stop(array);
            tempo.join(array);
        }
    }

    @Test
    void aStoppedForkHasNoResult() {
        Pending<Boolean> pending = tempo.fork(far, self -> {
            self.stop(self.proxy());
            return self.receive(NEVER);
        });
        assertThatThrownBy(pending::await)
                .isInstanceOf(PeerFailedException.class)
                .hasMessageContaining("stopped");
    }

    @Test
    void awaitAllFollowsAChainOfSpawnsAroundTheNodes() {
        ChareProxy main = tempo.proxy();
        for (int round = 0; round < 10; round++) {
            tempo.spawn(self -> hop(self, main, 20));
            tempo.awaitAll();
            assertThat(tempo.poll(GO, Duration.ZERO)).isPresent();
        }
    }

    private static void hop(Chare self, ChareProxy main, int hopsLeft) {
        if (hopsLeft == 0) {
            self.send(main, GO, true);
        } else {
            self.spawn((self.node() + 1) % self.nodes(), next -> hop(next, main, hopsLeft - 1));
        }
    }

    @Test
    void anInboxIsAChareOfItsOwnUntilItIsClosed() throws Exception {
        Inbox inbox = tempo.inbox();
        ChareProxy address = inbox.proxy();
        tempo.spawn(far, self -> self.send(address, NUMBER, 1));
        assertThat(inbox.receive(NUMBER)).isEqualTo(1);

        CompletableFuture<Throwable> released = new CompletableFuture<>();
        Thread.ofPlatform().start(() -> released.complete(catchThrowable(() -> inbox.receive(NEVER))));
        Pending<Boolean> joiner = tempo.fork(far, self -> self.join(address, Duration.ofHours(1)));
        inbox.close();
        inbox.close();
        assertThat(released.get()).isInstanceOf(ChareStoppedError.class);
        assertThat(joiner.await()).isTrue();
    }

    @Test
    void anInterruptedHostThreadIsCancelledAndKeepsItsFlag() {
        ChareProxy idle = tempo.spawn(far, self -> self.receive(GO));
        List<Runnable> waits = List.of(
                () -> tempo.receive(NEVER),
                () -> tempo.join(idle),
                () -> tempo.sleep(Duration.ofHours(1)),
                tempo::awaitAll);
        for (Runnable wait : waits) {
            Thread.currentThread().interrupt();
            Throwable thrown = catchThrowable(wait::run);
            assertThat(Thread.interrupted()).isTrue();
            assertThat(thrown).isInstanceOf(CancellationException.class);
        }
        tempo.send(idle, GO, true);
    }
}
