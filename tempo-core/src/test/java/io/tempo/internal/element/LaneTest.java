package io.tempo.internal.element;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Tempo;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Bursts exist only on a real clock, and these callers wait where Tempo cannot see it. */
class LaneTest {
    private static final Semaphore RUN = new Semaphore(0);

    interface Worker {
        void work();
    }

    @Test
    void gatheredCallsRunEvenIfTheirCallerNeverWaitsInTempo() throws InterruptedException {
        try (Tempo tempo = Tempo.start()) {
            Keyed<Integer, Worker> workers =
                    tempo.keyed(Worker.class, KeyedSpec.named("workers"), self -> RUN::release);
            for (int calls = 1; calls <= 600; calls += 7) {
                for (int call = 0; call < calls; call++) {
                    workers.at(call % (1 + calls % 3)).work();
                }
                assertThat(RUN.tryAcquire(calls, 30, TimeUnit.SECONDS)).isTrue();
            }
            tempo.awaitAll();
            assertThat(RUN.availablePermits()).isZero();
        }
    }
}
