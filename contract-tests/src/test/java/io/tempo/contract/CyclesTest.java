package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tempo.Actors;
import io.tempo.ArrayProxy;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.DeadlockException;
import io.tempo.Pending;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Cycles of waits on real threads and wires. The simulator's tests cover their many shapes. */
class CyclesTest extends Contract {
    public interface Peer {
        int ask(Peer back);
    }

    private record Caller(Chare self) implements Peer {
        @Override
        public int ask(Peer back) {
            Peer me = Actors.proxy(Peer.class, self.proxy());
            return back.ask(me);
        }
    }

    @Test
    @FewSeeds(oneIn = 200)
    void callersAndHostThreadsLearnOfCyclesWhileAnotherChareRuns() throws Exception {
        ChareProxy ticker =
                tempo.spawn(far, self -> self.select().after(MOMENT, () -> {}).until(() -> false));
        Peer near = tempo.actor(Peer.class, Caller::new);
        Peer distant = tempo.actor(far, Peer.class, Caller::new);
        ArrayProxy array = tempo.array(5, self -> {
            if (self.index() == 4) {
                self.receive(0, NUMBER);
            }
            self.barrier();
        });
        Pending<Boolean> joiner = tempo.fork(self -> {
            self.join(array);
            return true;
        });
        CompletableFuture<Throwable> host = new CompletableFuture<>();
        Thread.ofPlatform().start(() -> host.complete(catchThrowable(joiner::await)));

        assertThatThrownBy(() -> near.ask(distant))
                .isInstanceOf(DeadlockException.class)
                .hasMessageContainingAll("wait in a cycle", "CyclesTest.java:", "the reply to ask()");
        while (!host.isDone()) {
            tempo.sleep(MOMENT);
        }
        assertThat(host.get()).isInstanceOf(DeadlockException.class).hasMessageContaining("[4] has not entered");

        Stream.of(array, ticker, Actors.addressOf(near), Actors.addressOf(distant))
                .forEach(tempo::stop);
        assertThat(joiner.await()).isTrue();
    }

    @Test
    @FewSeeds(oneIn = 200)
    void aCycleThatStillsTheWholeJobGetsTheWholeReport() {
        Peer near = tempo.actor(Peer.class, Caller::new);
        Peer distant = tempo.actor(far, Peer.class, Caller::new);
        assertThatThrownBy(() -> near.ask(distant))
                .isInstanceOf(DeadlockException.class)
                .hasMessageStartingWith("Deadlock: all 3 live chares are waiting.");
    }
}
