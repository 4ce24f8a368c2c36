package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.CollectionProxy;
import io.tempo.Ended;
import io.tempo.Member;
import io.tempo.Message;
import io.tempo.Pending;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A checkpoint can hold unread messages that the job which resumes from it sends again. Each test runs a job twice. */
class ResentInputsTest extends WithCheckpoints {
    private static final Duration MILLISECOND = Duration.ofMillis(1);
    private static final Tag<Long> INPUT = Tag.of("input");
    private static final Tag<Long> SUM = Tag.of("sum");
    private static final Tag<Order> ORDER = Tag.of("order");
    private static final Tag<Ended> ENDED = Tag.of("ended");
    private static final int STEPS = 15;

    /** Who sends the inputs. */
    enum Feeder {
        MAIN,
        CHARE_ON_A_WORKER,
        TIMERS
    }

    /** Where the array's progress reports go. The feeder, which is member 1 of an outside array, reads none of them. */
    enum Progress {
        TO_ITS_SIBLING,
        TO_ALL,
        FROM_A_CHILD
    }

    private record Order(ArrayProxy array, long firstStep) {}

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

    @ParameterizedTest
    @EnumSource
    void aSenderThatHasReadNothingFromTheArrayStillRepeats(Progress progress) {
        for (int run = 0; run < 2; run++) {
            try (Tempo tempo = start(1, "")) {
                ArrayProxy outside = tempo.array(2, self -> {
                    if (self.index() == 0) {
                        self.receive(ORDER);
                        return;
                    }
                    Order order = self.receive(ORDER);
                    self.sleep(Duration.ofMillis(3));
                    LongStream.range(order.firstStep(), STEPS)
                            .forEach(step -> self.sendAll(order.array(), INPUT, step));
                });
                ArrayProxy array = summing(tempo, (self, sum, step) -> {
                    switch (progress) {
                        case TO_ITS_SIBLING -> self.send(outside.at(0), PASSED, step);
                        case TO_ALL -> self.sendAll(outside, PASSED, step);
                        case FROM_A_CHILD -> self.join(self.spawn(child -> child.send(outside.at(1), PASSED, step)));
                    }
                    self.sleep(MILLISECOND);
                    return sum + self.receive(INPUT);
                });
                Order order = new Order(array, tempo.firstStep(array));
                assertThat(order.firstStep()).isEqualTo(10L * run);
                tempo.send(outside.at(1), ORDER, order);
                assertThat(tempo.receive(SUM))
                        .isEqualTo(LongStream.range(0, STEPS).sum());
                tempo.send(outside.at(0), ORDER, order);
                tempo.awaitAll();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachReceiverOfASendAllHasHeardFromTheArrayOnceItReadsIt(boolean isToSplit) {
        Tag<CollectionProxy> address = Tag.of("address");
        for (int run = 0; run < 2; run++) {
            try (Tempo tempo = start(2, "")) {
                ChareProxy main = tempo.proxy();
                tempo.array(4, self -> {
                    Member listener = isToSplit ? self.split(self.index() % 2, 0) : self;
                    if (self.index() == 3) {
                        self.send(main, address, listener.collection());
                        Order order = self.receive(ORDER);
                        for (long step = order.firstStep(); step < STEPS; step++) {
                            listener.receive(PASSED);
                            self.sendAll(order.array(), INPUT, 5L);
                        }
                    }
                });
                Message<CollectionProxy> fromFeeder = tempo.receiveMessage(address);
                CollectionProxy listeners = fromFeeder.value();
                ArrayProxy array = summing(tempo, (self, sum, step) -> {
                    self.sleep(MILLISECOND);
                    self.sendAll(listeners, PASSED, step);
                    self.sleep(MILLISECOND);
                    return sum;
                });
                tempo.send(fromFeeder.source(), ORDER, new Order(array, tempo.firstStep(array)));
                assertThat(tempo.receive(SUM)).isEqualTo(5L * STEPS);
                tempo.awaitAll();
            }
        }
    }

    @Test
    void theUnreadNewsOfAChildsEndIsNoUnreadOutput() {
        for (int run = 0; run < 2; run++) {
            try (Tempo tempo = start(1, "")) {
                ChareProxy main = tempo.proxy();
                ArrayProxy array = summing(tempo, (self, sum, step) -> {
                    self.join(self.spawn(child -> child.send(main, PASSED, step)));
                    self.sleep(MILLISECOND);
                    return sum;
                });
                for (long step = tempo.firstStep(array); step < STEPS; step++) {
                    ChareProxy child = tempo.receiveMessage(PASSED).source();
                    tempo.watch(child, ENDED);
                    tempo.join(child);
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

    /** Answers with its argument. */
    interface Echo {
        Pending<Long> echo(long value);
    }

    @Test
    void theReplyToASavedCallAnswersNoCallOfTheResumedJob() {
        for (long run = 0; run < 2; run++) {
            try (Tempo tempo = start(2, "")) {
                ArrayProxy array = tempo.array(
                        1,
                        Steps.<Integer>of(STEPS, self -> 0, (self, state, step) -> {
                                    self.sleep(MILLISECOND);
                                    return state;
                                })
                                .finish((self, state) -> {
                                    Actors.<Member>serving(member -> (Echo) Pending::of)
                                            .run(self);
                                    return state;
                                }));
                assertThat(Actors.proxy(Echo.class, array.at(0)).echo(run).await())
                        .isEqualTo(run);
                tempo.stop(array);
            }
        }
    }
}
