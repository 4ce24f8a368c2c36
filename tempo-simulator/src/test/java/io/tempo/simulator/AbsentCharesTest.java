package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.ArraySpec;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.Ended;
import io.tempo.PeerFailedException;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Chares that a proxy names, but that do not run: never started, of a closed job, or of an earlier one. */
class AbsentCharesTest extends WithCheckpoints {
    private static final Tag<ChareProxy> MADE = Tag.of("made");
    private static final Duration SECOND = Duration.ofSeconds(1);

    public interface Echo {
        long echo(long value);
    }

    private record Contacts(ChareProxy chare, ArrayProxy array, Echo actor) implements Serializable {}

    @Test
    void aChareThatIsStoppedBeforeItsStartDoesNotRun() {
        try (Tempo tempo = start(1, "")) {
            AtomicInteger runs = new AtomicInteger();

            for (int round = 0; round < 20; round++) {
                ChareProxy task = tempo.spawn(self -> runs.incrementAndGet());
                tempo.stop(task);
                int runsAtStop = runs.get();
                tempo.join(task);
                assertThat(runs).hasValue(runsAtStop);
            }
        }
    }

    @Test
    void aHostThreadsCallAfterTheCloseThrowsAnException() {
        Echo echo;
        try (Tempo tempo = start(1, "")) {
            echo = tempo.actor(Echo.class, self -> value -> value);
        }
        assertThatThrownBy(() -> echo.echo(1)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aWaitForAChareThrowsIfItsCreationWasLostWithItsCreator() {
        // Lose the frame of the creation, and every frame that could resend it before its sender dies.
        String lostCreation = "faults += { kind = lost-frame, from = 2, to = 1, at = 20ms }\n".repeat(100);
        try (Tempo tempo = start(3, lostCreation + dies(2, 22))) {
            ChareProxy main = tempo.proxy();
            ArrayProxy steps = tempo.array(ArraySpec.of(1), Steps.<Long>of(1, self -> 0L, (self, state, step) -> {
                self.sleep(SECOND);
                return state;
            }));
            ChareProxy creator = tempo.spawn(2, self -> {
                self.sleep(Duration.ofMillis(21).minus(self.now()));
                self.send(main, MADE, self.spawn(1, never -> never.send(main, PASSED, 1L)));
                self.sleep(SECOND);
            });
            ChareProxy neverStarted = tempo.receive(MADE);
            for (int beforeAndAfterTheLoss = 0; beforeAndAfterTheLoss < 2; beforeAndAfterTheLoss++) {
                assertThatThrownBy(() -> tempo.join(neverStarted))
                        .isInstanceOf(ChareFailedException.class)
                        .hasMessageContainingAll("never started on node 1", "node 2 is lost");
            }
            assertThatThrownBy(() -> tempo.receive(PASSED.from(neverStarted))).isInstanceOf(PeerFailedException.class);
            assertThatThrownBy(() -> Actors.proxy(Echo.class, neverStarted).echo(1))
                    .isInstanceOf(PeerFailedException.class);
            assertThatThrownBy(() -> tempo.join(creator)).isInstanceOf(ChareFailedException.class);
            tempo.join(steps);
        }
    }

    /** Makes the same chares, with the same creators and counters, in every job. */
    private static Contacts contacts(Tempo tempo) {
        int last = tempo.nodes() - 1;
        return new Contacts(
                tempo.spawn(last, self -> self.receive(PASSED)),
                tempo.array(4, self -> self.receive(PASSED)),
                tempo.actor(last, Echo.class, self -> value -> value));
    }

    private static Steps<Contacts, Contacts> keeper(int steps, Contacts contacts) {
        return Steps.of(steps, self -> contacts, (self, kept, step) -> kept);
    }

    @Test
    void theCharesOfAnEarlierJobHaveEndedInEveryLaterOne() {
        Contacts first;
        try (Tempo tempo = start(3, "")) {
            first = contacts(tempo);
            tempo.compute(2, keeper(15, first));
        }
        for (int nodes : new int[] {2, 1}) {
            try (Tempo tempo = start(nodes, "")) {
                Contacts live = contacts(tempo);
                Contacts old = tempo.compute(2, keeper(45 - 10 * nodes, live)).getLast();
                assertThat(old.chare).isNotEqualTo(live.chare).hasSameHashCodeAs(first.chare);
                assertThat(old.chare).hasToString(first.chare + " of an earlier job");

                tempo.join(tempo.spawn(nodes - 1, self -> {
                    self.send(old.chare, PASSED, 1L);
                    self.sendAll(old.array, PASSED, 1L);
                    self.stop(old.chare);
                    self.stop(old.array);
                    self.join(old.chare);
                    self.join(old.array);
                    Tag<Ended> ended = Tag.of("ended");
                    self.watch(old.array.at(3), ended);
                    assertThat(self.receive(ended).cause()).isNull();
                    assertThatThrownBy(() -> self.receive(PASSED.from(old.chare)))
                            .isInstanceOf(PeerFailedException.class);
                    assertThatThrownBy(() -> old.actor.echo(1)).isInstanceOf(PeerFailedException.class);
                }));
                assertThat(tempo.counters(0).dropped()).isEqualTo(1 + 4 + 1);
                assertThat(tempo.join(live.chare, SECOND)).isFalse();
                assertThat(tempo.join(live.array.at(0), SECOND)).isFalse();
                assertThatThrownBy(() -> tempo.join(first.chare)).hasMessageContaining("no chare of this job");
            }
        }
    }
}
