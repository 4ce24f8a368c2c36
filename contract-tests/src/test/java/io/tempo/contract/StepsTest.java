package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tempo.ArrayProxy;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.CollectiveMismatchException;
import io.tempo.Ended;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Steps;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Arrays made from {@link Steps}, and the moves of their members. */
class StepsTest extends Contract {
    /** Every member moves on to the next node in every step. */
    private static void wander(Member self) {
        self.moveTo((self.node() + 1) % self.nodes());
    }

    @Test
    void membersTakeTheirStepsAndMovesChangeNoBit() {
        List<Double> values =
                IntStream.range(0, 7).mapToObj(index -> Math.pow(-7.3, index)).toList();
        for (int step = 0; step < 4; step++) {
            double sum = SerialFold.of(0, 7, values::get, Double::sum);
            values = values.stream().map(value -> value + sum / 3).toList();
        }
        assertThat(tempo.compute(7, Steps.<Double>of(4, self -> Math.pow(-7.3, self.index()), (self, value, step) -> {
                    if (self.index() % 2 == step % 2) {
                        wander(self);
                    }
                    return value + self.allreduce(value, Op.sum()) / 3;
                })))
                .isEqualTo(values);
    }

    @Test
    void aMemberIsOnItsNewNodeFromTheNextStep() {
        int last = far;
        Steps<String, String> steps = Steps.of(3, self -> "", (self, seen, step) -> {
            self.moveTo(step == 0 ? last : 0);
            return seen + self.node();
        });
        assertThat(tempo.compute(1, steps)).containsExactly("0" + far + "0");
    }

    @Test
    void theStepsEndWhenTheConditionHoldsForAll() {
        Steps<Integer, String> steps = Steps.<Integer>of(100, Member::index, (self, count, step) -> count + 1)
                .until(count -> count >= 5)
                .finish((self, count) -> count + " of " + self.allreduce(count, Op.max()));
        assertThat(tempo.compute(3, steps)).containsExactly("5 of 7", "6 of 7", "7 of 7");
    }

    @Test
    void unreadMessagesAndProxiesInTheStateMoveWithTheirMember() {
        Steps<ChareProxy, List<Integer>> steps = Steps.<ChareProxy>of(
                        3, self -> self.collection().at(1 - self.index()), (self, other, step) -> {
                            self.send(other, NUMBER, (int) step);
                            self.sendAll(self.collection(), NUMBER.at(step), self.index());
                            wander(self);
                            return other;
                        })
                .finish((self, other) -> LongStream.range(0, 3)
                        .mapToObj(step -> 100 * self.receive(NUMBER.from(other))
                                + 10 * self.receive(0, NUMBER.at(step))
                                + self.receive(1, NUMBER.at(step)))
                        .toList());
        assertThat(tempo.compute(2, steps)).containsOnly(List.of(1, 101, 201));
    }

    @Test
    void streamsToAndFromAMovingMemberKeepTheirOrder() {
        ChareProxy main = tempo.proxy();
        int each = 12;
        int senders = tempo.nodes();
        ArrayProxy movers = tempo.array(2, Steps.<int[]>of(each, self -> new int[senders], (self, next, step) -> {
            for (int taken = 0; taken < senders; taken++) {
                int number = self.receive(NUMBER);
                assertThat(number / senders).isEqualTo(next[number % senders]++);
            }
            self.send(main, NUMBER.at(self.index()), (int) step);
            wander(self);
            return next;
        }));
        tempo.group(self -> {
            for (int count = 0; count < each; count++) {
                int number = count * senders + self.index();
                if (count % 3 == 0) {
                    self.sendAll(movers, NUMBER, number);
                } else {
                    movers.forEach(member -> self.send(member, NUMBER, number));
                }
                self.sleep(Duration.ofNanos(300_000));
            }
        });
        for (int step = 0; step < each; step++) {
            assertThat(tempo.receive(NUMBER.at(0).from(movers.at(0)))).isEqualTo(step);
            assertThat(tempo.receive(NUMBER.at(1).from(movers.at(1)))).isEqualTo(step);
        }
        tempo.join(movers);
        assertThatThrownBy(() -> tempo.receive(NUMBER.from(movers.at(1)))).isInstanceOf(PeerFailedException.class);
    }

    @Test
    void aTimerEndsWithItsStep() {
        Steps<Boolean, Boolean> steps = Steps.of(2, self -> false, (self, wasRung, step) -> {
            if (step == 0) {
                self.sendEvery(Duration.ofMillis(1), self.proxy(), GO, true);
                return self.receive(GO);
            }
            while (self.probe(GO)) {
                self.receive(GO);
            }
            return wasRung && self.poll(GO, MOMENT).isEmpty();
        });
        assertThat(tempo.compute(2, steps)).containsOnly(true);
    }

    @Test
    void aStepMayForkSplitAndOverlap() {
        int last = far;
        Steps<Integer, Integer> steps = Steps.of(2, self -> 0, (self, total, step) -> {
            Pending<Integer> all = self.allreduceAsync(1, Op.sum());
            int half = self.split(self.index() % 2, 0).allreduce(10, Op.sum());
            wander(self);
            return total + all.await() + half + self.fork(last, child -> 100).await();
        });
        assertThat(tempo.compute(4, steps)).containsOnly(2 * 124);
    }

    @Test
    void aThrowAfterAMoveFailsTheArray() {
        assertThatThrownBy(() -> tempo.compute(4, Steps.<Integer>of(5, self -> 0, (self, state, step) -> {
                    wander(self);
                    return Math.divideExact(1, self.index() == 2 && step == 2 ? 0 : 1);
                })))
                .isInstanceOf(ChareFailedException.class)
                .hasMessageContaining("member 2")
                .hasCauseInstanceOf(ArithmeticException.class);
    }

    @Test
    void aCollectiveThatOnlySomeCallIsAMismatchWithTheEndOfTheStep() {
        assertThatThrownBy(() -> tempo.compute(
                        3,
                        Steps.<Integer>of(
                                1,
                                self -> 0,
                                (self, state, step) -> self.index() == 1 ? self.allreduce(1, Op.or()) : 0)))
                .hasCauseInstanceOf(CollectiveMismatchException.class)
                .hasMessageContaining("the end of a step");
    }

    @Test
    void aStopOfOneMemberEndsAllAtAnyMoment() {
        ArrayProxy endless = tempo.array(4, Steps.<Integer>of(Long.MAX_VALUE, self -> 0, (self, state, step) -> {
            wander(self);
            self.sleep(Duration.ofNanos(200_000));
            return state;
        }));
        tempo.watch(endless.at(3), ENDED);
        assertThat(tempo.join(endless.at(3), Duration.ofMillis(3))).isFalse();
        tempo.stop(endless.at(0));
        assertThat(tempo.receive(ENDED)).isEqualTo(new Ended(endless.at(3), null));
        tempo.join(endless);
    }

    @Test
    void aStateThatCannotBeCopiedIsNamedWhenItMustMove() {
        assumeTrue(far > 0);
        assertThatThrownBy(() -> tempo.compute(2, Steps.<List<Member>>of(2, List::of, (self, state, step) -> {
                    wander(self);
                    return state;
                })))
                .isInstanceOf(ChareFailedException.class)
                .hasMessageContaining("cannot go on at step 1")
                .hasMessageContaining("A chare stays on its node");
    }

    @Test
    void onlyASteppedMemberCanMove() {
        assertThat(failureOf(1, self -> self.moveTo(0))).hasCauseInstanceOf(IllegalStateException.class);
    }
}
