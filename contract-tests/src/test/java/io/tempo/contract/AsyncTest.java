package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.CollectiveMismatchException;
import io.tempo.LimitExceededException;
import io.tempo.Op;
import io.tempo.Pending;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class AsyncTest extends Contract {
    @Test
    void severalCallsCopyAtOnceAndCanBeAwaitedInAnyOrder() {
        run(5, self -> {
            int[] own = {self.index()};
            Pending<int[]> sum = self.allreduceAsync(own, Op.sum());
            Pending<int[]> third = self.bcastAsync(3, own);
            own[0] = 100;
            Pending<Void> barrier = self.barrierAsync();
            assertThat(self.allreduce(1, Op.sum())).isEqualTo(5);
            barrier.await();
            assertThat(third.await()).containsExactly(3);
            assertThat(sum.await()).containsExactly(10);
        });
    }

    @Test
    void aBarrierIsNotDoneUntilAllHaveBegunItAndBeginningNeverBlocks() {
        run(4, self -> {
            if (self.index() == 3) {
                for (int from = 0; from < 3; from++) {
                    self.receive(from, GO);
                }
                self.barrierAsync().await();
            } else {
                Pending<Void> barrier = self.barrierAsync();
                assertThatThrownBy(() -> barrier.await(MOMENT)).isInstanceOf(LimitExceededException.class);
                self.send(3, GO, true);
                barrier.await();
            }
        });
    }

    @Test
    @FewSeeds(oneIn = 0)
    void aCallAdvancesWhileItsMembersKeepEveryCoreBusy() {
        int size = (setup.hasThreeJvms() ? 3 : 1) * Runtime.getRuntime().availableProcessors();
        run(size, self -> {
            Pending<Integer> count = self.allreduceAsync(1, Op.sum());
            // Another thread awaits the result, so that the member itself makes no Tempo call that could advance it.
            AtomicBoolean isDone = new AtomicBoolean();
            Thread.ofPlatform().daemon().start(() -> isDone.set(count.await() == size));
            while (!isDone.get() && !Thread.currentThread().isInterrupted()) {
                Thread.onSpinWait();
            }
        });
    }

    @Test
    void aMemberThatNeverAwaitsStillDoesItsPart() {
        assertThat(tempo.<Integer>compute(6, self -> {
                    Pending<Integer> sum = self.allreduceAsync(self.index(), Op.sum());
                    return self.index() == 5 ? sum.await() : null;
                }))
                .endsWith(15);
    }

    @Test
    void aMismatchAnAbsenceAndAFailingOperatorAllSurface() {
        assertThat(failureOf(4, self -> {
                    Pending<?> unused = self.index() == 2 ? self.barrierAsync() : self.allreduceAsync(1, Op.sum());
                }))
                .hasCauseInstanceOf(CollectiveMismatchException.class);
        assertThat(failureOf(4, self -> {
                    if (self.index() != 1) {
                        self.barrierAsync().await();
                    }
                }))
                .hasMessageContaining("member 1");

        assertThat(failureOf(
                        4, self -> self.allreduceAsync(0, Math::divideExact).await()))
                .hasCauseInstanceOf(ArithmeticException.class);
    }
}
