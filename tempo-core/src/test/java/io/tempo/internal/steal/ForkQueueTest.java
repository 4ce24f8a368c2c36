package io.tempo.internal.steal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.internal.sync.Signal;
import java.util.List;
import org.junit.jupiter.api.Test;

class ForkQueueTest {
    private final ForkQueue queue = new ForkQueue();

    private Fork add(int depth, int bytes) {
        Fork fork = new Fork(new Bodies.Encoded(new byte[bytes]), new Fork.Lineage(0, 0, depth, null, null, 0), null);
        queue.add(fork);
        return fork;
    }

    /** Keeps adding deep forks, and returns how many begin before this one. */
    private int turnsBefore(Fork shallow) {
        for (int turns = 0; ; turns++) {
            add(9, 0);
            if (queue.takeNext().equals(shallow)) {
                queue.takeNext();
                return turns;
            }
        }
    }

    @Test
    void theDeepestBeginFirstAndThievesLookAtTheOtherEnd() {
        List<Fork> forks = List.of(add(0, 0), add(2, 0), add(1, 0), add(2, 0));
        assertThat(queue.last(2)).containsExactly(forks.get(0), forks.get(2));
        assertThat(List.of(queue.takeNext(), queue.takeNext(), queue.takeNext(), queue.takeNext()))
                .containsExactly(forks.get(1), forks.get(3), forks.get(2), forks.get(0));
    }

    @Test
    void theOldestBeginsOutOfTurnButMoreRarelyWhileOthersThatDidStillRun() {
        Fork first = add(0, 0);
        assertThat(turnsBefore(first)).isEqualTo(ForkQueue.TURNS_PER_OLDEST - 1);
        Fork second = add(0, 0);
        assertThat(turnsBefore(second)).isEqualTo(2 * ForkQueue.TURNS_PER_OLDEST - 1);
        List.of(first, second).forEach(fork -> fork.markEnded(new ForkEnd.Packed(null)));
        assertThat(turnsBefore(add(0, 0))).isEqualTo(ForkQueue.TURNS_PER_OLDEST - 1);
    }

    @Test
    void largeBodiesFillItUntilTheyLeave() {
        assertThat(queue.departureIfFull(add(0, ForkQueue.MOST_BYTES))).isNull();
        Signal<Boolean> departure = queue.departureIfFull(add(0, 1));
        queue.takeNext();
        assertThat(departure.hasFired()).isFalse();
        queue.takeNext();
        assertThat(departure.hasFired()).isTrue();
        assertThat(queue.departureIfFull(add(0, 1))).isNull();
    }
}
