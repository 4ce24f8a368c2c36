package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.Actors;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.Inbox;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Pending;
import io.tempo.Steps;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What ends with a chare's run, what an interrupt leaves alone, and what the host program is told. */
class RunsTest extends Contract {
    public interface Service {
        boolean interruptItself();

        int askEnded(ChareProxy ended);
    }

    private record Server(Chare self) implements Service {
        @Override
        public boolean interruptItself() {
            boolean wasInterrupted = Thread.currentThread().isInterrupted();
            Thread.currentThread().interrupt();
            return wasInterrupted;
        }

        @Override
        public int askEnded(ChareProxy ended) {
            return self.receive(NUMBER.from(ended));
        }
    }

    @Test
    void aNameIsFreeAsSoonAsItsChareIsJoinedAnywhere() {
        tempo.join(tempo.spawn(far, self -> {
            for (int round = 0; round < 20; round++) {
                ChareProxy holder = self.spawn(self.nodes() / 2, named -> named.receive(GO));
                self.register("turn", holder);
                self.send(holder, GO, true);
                self.join(holder);
                if (round % 2 == 0) {
                    assertThat(self.find("turn", Duration.ZERO)).isEmpty();
                }
            }
        }));
    }

    @Test
    void aRestartEndsTheTimersWatchesAndOwnNamesOfTheFailedRun() {
        ChareProxy watched = tempo.spawn(self -> self.receive(GO));
        Body<Chare> body = self -> {
            boolean isFirstRun = self.receive(GO);
            assertThat(self.find("own", Duration.ZERO)).isEmpty();
            assertThat(self.find("given", Duration.ZERO)).contains(self.proxy());
            self.register("own", self.proxy());
            ChareProxy parent = self.proxy();
            self.register("child", self.spawn(child -> child.join(parent)));
            self.watch(watched, ENDED);
            if (isFirstRun) {
                self.sendEvery(Duration.ofMillis(1), self.proxy(), NUMBER, 1);
                throw new IOException("first run");
            }
            self.select().on(NUMBER, tick -> {}).until(() -> !self.probe(NUMBER));
            self.send(watched, GO, true);
            self.receive(ENDED);
            assertThat(self.poll(Match.any(), MOMENT)).isEmpty();
        };
        ChareProxy supervised = tempo.spawn(far, Body.supervised(body, 1, Duration.ZERO));
        tempo.register("given", supervised);
        tempo.send(supervised, GO, true);
        tempo.send(supervised, GO, false);
        tempo.join(supervised);
    }

    @Test
    void anInterruptFlagEndsNoLoopOfTempos() {
        Service service = tempo.actor(far, Service.class, Server::new);
        service.interruptItself();
        tempo.sleep(MOMENT);
        assertThat(service.interruptItself()).isFalse();
        tempo.stop(Actors.addressOf(service));
        tempo.join(Actors.addressOf(service));

        assertThat(tempo.compute(4, Steps.<Integer>of(3, self -> 0, (self, done, step) -> {
                    self.barrierAsync().isDone();
                    self.moveTo((self.node() + 1) % self.nodes());
                    Thread.currentThread().interrupt();
                    return done + 1;
                })))
                .containsOnly(3);

        run(3, self -> {
            AtomicInteger rounds = new AtomicInteger();
            Body<Member> failsOnce = again -> again.select()
                    .after(Duration.ofMillis(1), () -> {
                        Thread.currentThread().interrupt();
                        if (rounds.incrementAndGet() == 2) {
                            throw new IOException("interrupted");
                        }
                    })
                    .until(() -> rounds.get() == 4);
            Body.supervised(failsOnce, 1, Duration.ofMillis(1)).run(self);
            self.barrierAsync().isDone();
        });
    }

    @Test
    void aStopEndsTheBackOffOfASupervisor() {
        ChareProxy main = tempo.proxy();
        Body<Chare> failing = self -> {
            self.send(main, GO, true);
            throw new IOException("always");
        };
        ChareProxy supervised = tempo.spawn(far, Body.supervised(failing, 1, Duration.ofDays(1)));
        tempo.receive(GO);
        tempo.stop(supervised);
        assertThat(tempo.join(supervised, Duration.ofHours(1))).isTrue();
    }

    @Test
    void whatTheHostProgramCatchesShowsItsOwnLine() {
        ChareProxy ended = tempo.spawn(far, self -> {});
        Service service = tempo.actor(far, Service.class, Server::new);
        Inbox closed = tempo.inbox();
        closed.close();
        List<Runnable> calls = List.of(
                () -> tempo.receive(NUMBER.from(ended)),
                () -> Actors.proxy(Service.class, ended).interruptItself(),
                () -> service.askEnded(ended),
                () -> tempo.fork(far, self -> self.receive(NUMBER.from(ended))).await(),
                () -> closed.receive(NUMBER));
        for (Runnable call : calls) {
            Throwable thrown = catchThrowable(call::run);
            assertThat(thrown.getStackTrace())
                    .anyMatch(frame -> frame.getMethodName().equals("whatTheHostProgramCatchesShowsItsOwnLine"));
            if (thrown.getCause() != null) {
                assertThat(thrown.getCause().getStackTrace()).isNotEmpty();
            }
        }

        Pending<Integer> stopped =
                tempo.fork(self -> Actors.proxy(Service.class, ended).askEnded(ended));
        CompletableFuture<Integer> future = stopped.toFuture();
        while (!future.isDone()) {
            tempo.sleep(MOMENT);
        }
        assertThat(future.exceptionNow().getCause().getStackTrace()).isNotEmpty();
        tempo.stop(Actors.addressOf(service));
    }
}
