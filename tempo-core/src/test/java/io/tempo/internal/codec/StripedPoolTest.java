package io.tempo.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.internal.bulk.Stripes;
import io.tempo.internal.testing.Concurrently;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;

class StripedPoolTest {
    private final Queue<long[]> made = new ConcurrentLinkedQueue<>();
    private final StripedPool<long[]> pool = new StripedPool<>(() -> {
        long[] uses = {0};
        made.add(uses);
        return uses;
    });

    @Test
    void threadsThatNeverMeetShareOneObject() {
        for (int thread = 0; thread < 20; thread++) {
            Concurrently.run(1, index -> pool.use(uses -> ++uses[0]));
        }
        assertThat(made).containsExactly(new long[] {20});
    }

    @Test
    void racingThreadsNeverHoldTheSameObject() {
        int threads = 4;
        int repeats = 200_000;
        Concurrently.run(threads, index -> {
            for (int repeat = 0; repeat < repeats; repeat++) {
                pool.use(uses -> ++uses[0]);
            }
        });
        assertThat(made.stream().mapToLong(uses -> uses[0]).sum()).isEqualTo((long) threads * repeats);
        assertThat(made).hasSizeLessThanOrEqualTo(2 * Math.max(threads, Stripes.COUNT));
    }

    @Test
    void holdersThatBlockKeepNobodyWaiting() {
        int threads = Stripes.COUNT + 1;
        Phaser allHold = new Phaser(threads);
        Concurrently.run(threads, index -> pool.use(uses -> allHold.arriveAndAwaitAdvance()));
        assertThat(made).hasSize(threads);
    }

    @Test
    void anObjectWhoseUseThrewIsNotLentAgain() {
        assertThatThrownBy(() -> pool.use(uses -> ++uses[1])).isInstanceOf(IndexOutOfBoundsException.class);
        long[] next = pool.use(uses -> uses);
        assertThat(next).isNotSameAs(made.peek());
        assertThat(made).hasSize(2);
    }
}
