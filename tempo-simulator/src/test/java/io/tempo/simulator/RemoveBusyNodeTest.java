package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.ChareProxy;
import io.tempo.Keyed;
import io.tempo.Pending;
import io.tempo.Shared;
import io.tempo.Tempo;
import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Removes a node whose work goes on meanwhile. */
class RemoveBusyNodeTest extends WithChangingNodes {
    private static final int CALLS = 60;

    /** Queues calls that each wait for a time and then call a sibling, so that no move finds the element between two. */
    private static void keepBusy(Keyed<Long, Tally> tallies, long key, long sibling) throws Exception {
        for (long call = 0; call < CALLS; call++) {
            long digit = call;
            tallies.at(key).run(self -> {
                self.sleep(Duration.ofMillis(90));
                self.siblings().at(sibling).work(Duration.ZERO, digit);
                self.siblings().at(sibling).value();
            });
        }
    }

    private static long serialValue(long key) {
        return LongStream.range(0, CALLS).reduce(key + 1, (sum, digit) -> 31 * sum + digit);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void anElementThatIsAlwaysInACallMovesAfterItsCurrentOne(int seed) throws Exception {
        try (Tempo tempo = job(3, seed(seed) + "cluster.leave-timeout = 500ms")) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            long sibling = keyOn(1, tallies);
            keepBusy(tallies, keyOn(2, tallies), sibling);

            tempo.removeNode(2);

            tempo.awaitQuiescence();
            assertThat(tallies.at(sibling).value()).isEqualTo(serialValue(sibling));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBusyElementGoesOnWhenItsNodeHasNotLeft(boolean endsAnyway) throws Exception {
        try (Tempo tempo = job(3, "cluster.leave-timeout = 20ms\n" + (endsAnyway ? fault("leaving", 2, 10_000) : ""))) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            long sibling = keyOn(1, tallies);
            keepBusy(tallies, keyOn(2, tallies), sibling);

            if (!endsAnyway) {
                assertThatThrownBy(() -> tempo.removeNode(2)).hasMessageContaining("waits for a call to end");
            }

            tempo.awaitQuiescence();
            assertThat(tallies.at(sibling).value()).isEqualTo(serialValue(sibling));
            assertThat(tempo.liveNodes()).containsExactly(0, 1, 2);
        }
    }

    @Test
    void theNodeStaysUntilAForkThatWasSentThereHasEnded() {
        try (Tempo tempo = job(2, "")) {
            Pending<Integer> fork = tempo.fork(
                    1,
                    self -> self.<Integer>fork(child -> {
                                child.sleep(Duration.ofMillis(50));
                                return child.node();
                            })
                            .await());

            tempo.removeNode(1);

            assertThat(fork.await()).isEqualTo(1);
        }
    }

    @Test
    void theNodeStaysUntilTheCallbacksOfItsFuturesHaveRun() throws Exception {
        try (Tempo tempo = job(3, "")) {
            Keyed<Long, Tally> tallies = tallies(tempo);
            long key = keyOn(2, tallies);
            tallies.at(key).run(self -> {
                CompletableFuture<Void> unused = self.<Long>fork(1, fork -> {
                            fork.sleep(Duration.ofMillis(50));
                            return 7L;
                        })
                        .toFuture()
                        .thenAccept(digit -> tallies.at(key).work(Duration.ZERO, digit));
            });

            tempo.removeNode(2);

            tempo.awaitQuiescence();
            assertThat(tallies.at(key).value()).isEqualTo(31 * (key + 1) + 7);
        }
    }

    /** A value that cannot be copied once it is broken. */
    static final class Unreadable implements Serializable {
        private static final long serialVersionUID = 1;
        static volatile boolean isBroken;

        private Object readResolve() {
            if (isBroken) {
                throw new IllegalStateException("unreadable");
            }
            return this;
        }
    }

    /** Node 1 forgets the forks that nobody awaits. Only then does its shared value turn out to keep it in the job. */
    @Test
    void aForkThatComesBackAfterARefusedRemovalStillRuns() {
        try (Tempo tempo = job(3, "")) {
            ChareProxy main = tempo.proxy();
            Unreadable.isBroken = false;
            Shared<Unreadable> value = tempo.<Shared<Unreadable>>fork(1, self -> self.share(new Unreadable()))
                    .await();
            Unreadable.isBroken = true;
            tempo.join(tempo.spawn(
                    1,
                    self -> IntStream.range(0, 90)
                            .forEach(number -> self.forkAnywhere(fork -> {
                                fork.declareWork(Duration.ofMillis(10));
                                fork.send(main, NUMBER, number);
                                return number;
                            }))));

            assertThatThrownBy(() -> tempo.removeNode(1)).hasMessageContaining("unreadable");
            tempo.removeNode(2);

            Unreadable.isBroken = false;
            assertThat(value.get()).isNotNull();
            tempo.awaitAll();
            assertThat(IntStream.range(0, 90).map(number -> tempo.receive(NUMBER)))
                    .doesNotHaveDuplicates();
        }
    }
}
