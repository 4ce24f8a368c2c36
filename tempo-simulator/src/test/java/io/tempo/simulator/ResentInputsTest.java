package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.ArrayProxy;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A checkpoint can hold unread messages that the job which resumes from it sends again. Each test runs a job twice. */
class ResentInputsTest extends WithCheckpoints {
    private static final Duration MILLISECOND = Duration.ofMillis(1);
    private static final Tag<Long> INPUT = Tag.of("input");
    private static final Tag<Long> SUM = Tag.of("sum");
    private static final int STEPS = 15;

    /** Who sends the inputs. */
    enum Feeder {
        MAIN,
        CHARE_ON_A_WORKER,
        TIMERS
    }

    @ParameterizedTest
    @EnumSource
    void theInputsOfASenderThatRanAheadArriveOnce(Feeder feeder) {
        for (int run = 0; run < 2; run++) {
            try (Tempo tempo = start(2, "")) {
                ArrayProxy array = summing(tempo, (self, sum, step) -> {
                    self.sleep(MILLISECOND);
                    return sum + self.receive(INPUT);
                });
                long first = tempo.firstStep(array);
                assertThat(first).isEqualTo(10L * run);
                Body<Chare> feed =
                        self -> LongStream.range(first, STEPS).forEach(step -> self.sendAll(array, INPUT, step));
                switch (feeder) {
                    case MAIN -> LongStream.range(first, STEPS).forEach(step -> tempo.sendAll(array, INPUT, step));
                    case CHARE_ON_A_WORKER -> tempo.join(tempo.spawn(1, feed));
                    case TIMERS ->
                        LongStream.range(first, STEPS)
                                .forEach(step ->
                                        tempo.sendAfter(Duration.ofNanos(1000 * step), array.at(0), INPUT, step));
                }
                assertThat(tempo.receive(SUM))
                        .isEqualTo(LongStream.range(0, STEPS).sum());
                tempo.join(array);
            }
        }
    }

    @Test
    void anAnswerToAResumedStepIsNewThoughItEqualsAnUnreadMessage() {
        for (int run = 0; run < 2; run++) {
            try (Tempo tempo = start(2, "")) {
                ChareProxy main = tempo.proxy();
                ArrayProxy array = summing(tempo, (self, sum, step) -> {
                    self.send(main, PASSED, step);
                    self.sleep(MILLISECOND);
                    return sum;
                });
                for (long step = tempo.firstStep(array); step < STEPS; step++) {
                    tempo.receive(PASSED);
                    tempo.sendAll(array, INPUT, 5L);
                }
                assertThat(tempo.receive(SUM)).isEqualTo(5L * STEPS);
                tempo.join(array);
            }
        }
    }

    /** The member ends by adding all inputs that it has not read, and sends the sum to the main chare. */
    private static ArrayProxy summing(Tempo tempo, Steps.Step<Long> step) {
        ChareProxy main = tempo.proxy();
        return tempo.array(1, Steps.<Long>of(STEPS, self -> 0L, step).finish((self, sum) -> {
            long total = sum;
            while (self.probe(INPUT)) {
                total += self.receive(INPUT);
            }
            self.send(main, SUM, total);
            return total;
        }));
    }
}
