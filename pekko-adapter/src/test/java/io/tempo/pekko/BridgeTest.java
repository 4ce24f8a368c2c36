package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import io.tempo.DeadlockException;
import io.tempo.LimitExceededException;
import io.tempo.PeerFailedException;
import io.tempo.Pending;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.pekko.Application.Add;
import io.tempo.pekko.Application.Command;
import io.tempo.pekko.Application.Get;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.typed.ActorRef;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One system with no cluster hosts a job for each test, so it also outlives each. */
class BridgeTest {
    private static final Tag<Object> NEWS = Tag.of("news");
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    @AutoClose
    private static final Application application = new Application(ConfigFactory.parseString("pekko.loglevel = off"));

    @AutoClose
    private final Tempo tempo = PekkoTempo.start(application.system);

    private final Bridge bridge = Bridge.open(tempo, application.system);
    private final PekkoActor<Command> total = bridge.expose(application.system);

    @Test
    void whatAnActorSentBeforeTheCloseArrivesInOrderPastAMessageThatIsRefused() {
        ActorRef<Object> ref = bridge.refTo(tempo.proxy(), NEWS);
        ref.tell(Thread.currentThread());
        for (int i = 0; i < 1000; i++) {
            ref.tell(i);
        }
        bridge.close();
        tempo.send(tempo.proxy(), NEWS, 1000);
        for (int i = 0; i <= 1000; i++) {
            assertThat(tempo.receive(NEWS)).isEqualTo(i);
        }
    }

    @Test
    void charesTellAndAskAndAnOpenBridgeDoesNotHoldUpAwaitAll() {
        PekkoActor<Command> actor = total;
        long before = actor.ask(Get::new, TIMEOUT);
        tempo.array(100, self -> actor.tell(new Add(self.index())));
        tempo.awaitAll();

        assertThat(actor.<Long>ask(Get::new, TIMEOUT)).isEqualTo(before + 4950);
    }

    @Test
    void aDeadlockIsReportedOnlyOnceTheBridgeIsClosed() {
        CompletableFuture<Void> closing = CompletableFuture.runAsync(
                () -> {
                    bridge.refTo(tempo.proxy(), NEWS).tell("late");
                    bridge.close();
                },
                CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));

        assertThat(tempo.receive(NEWS)).isEqualTo("late");
        assertThatThrownBy(() -> tempo.receive(NEWS)).isInstanceOf(DeadlockException.class);
        closing.join();
    }

    @Test
    void anUnansweredAskEndsWithTheBridge() {
        PekkoActor<Command> actor = total;
        long before = actor.ask(Get::new, TIMEOUT);
        Pending<Object> asker = tempo.fork(self -> actor.ask(replyTo -> new Add(1), Duration.ofDays(1)));
        while (actor.<Long>ask(Get::new, TIMEOUT) == before) {}
        bridge.close();
        assertThatThrownBy(asker::await).hasMessageContaining("PeerFailedException");
        tempo.awaitAll();
    }

    @Test
    void anAskWithNoReplyNamesTheActorAndTheTimeout() {
        assertThatThrownBy(() -> total.ask(replyTo -> new Add(0), Duration.ofMillis(50)))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContainingAll("pekko://shop/user", "50 ms");
    }

    @Test
    void aClosedBridgeRefusesAndClosesAgainAfterTheJob() {
        bridge.close();

        assertThatThrownBy(() -> total.ask(Get::new, TIMEOUT)).isInstanceOf(PeerFailedException.class);
        assertThatThrownBy(() -> bridge.refTo(tempo.proxy(), NEWS)).hasMessage("The bridge is closed.");
        try (Bridge late = Bridge.open(tempo, application.system)) {
            tempo.close();
        }
    }

    @Test
    void aThreadOfTheApplicationGetsAnExceptionOnceTheJobIsClosed() {
        tempo.close();

        assertThatThrownBy(() -> total.tell(new Add(1))).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> total.ask(Get::new, TIMEOUT)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void moreThanOneNodeNeedsACluster() {
        assertThatThrownBy(() -> PekkoTempo.start(application.system, ConfigFactory.parseString("tempo.nodes = 3")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("pekko.actor.provider", "tempo.nodes = 3");
        assertThatThrownBy(() -> PekkoTempo.serve(application.system)).hasMessageContaining("pekko.actor.provider");
    }
}
