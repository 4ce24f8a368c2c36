package io.tempo.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchingTest {
    private final Batching batching = new Batching();
    private long nowNanos;

    /** Returns how many packets of a burst may be held. */
    private long burstOf(int packets) {
        nowNanos += 1_000_000;
        return IntStream.range(0, packets)
                .filter(packet -> batching.onPacket(nowNanos += 100))
                .count();
    }

    @Test
    void burstsWhoseEndWasHeldForLongAreLetThroughUntilThatHasNotHappenedForAWhile() {
        assertThat(burstOf(6)).isEqualTo(3);
        batching.onReleased(nowNanos + 1_000_000);
        assertThat(burstOf(6)).isZero();
        for (int tick = 0; tick < 10; tick++) {
            batching.relax();
        }
        assertThat(burstOf(6)).isEqualTo(3);
    }
}
