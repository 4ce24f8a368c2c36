package io.tempo.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.typesafe.config.ConfigFactory;
import io.tempo.ArrayProxy;
import io.tempo.Chare;
import io.tempo.ChareFailedException;
import io.tempo.ChareProxy;
import io.tempo.PeerFailedException;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** What happens when news travels faster by way of a third node than directly. */
class OvertakingTest {
    private static final Tag<ChareProxy> TARGET = Tag.of("target");
    private static final Tag<Integer> NUMBER = Tag.of("number");

    private final InProcessCluster cluster = new InProcessCluster(ConfigFactory.parseString("tempo.nodes = 3"));

    @Test
    void messagesAndQuestionsThatOvertakeACreationWaitForIt() {
        try (Tempo tempo = cluster.tempo()) {
            ChareProxy main = tempo.proxy();
            ChareProxy relay = tempo.spawn(1, self -> {
                ChareProxy target = self.receive(TARGET);
                self.send(target, NUMBER, 1);
                self.send(target, NUMBER, 2);
                assertThat(self.join(target, Duration.ofMillis(100))).isFalse();
                self.send(main, NUMBER, 0);
                self.send(target, NUMBER, 3);
                self.join(target);
            });
            Runnable unblock = cluster.block(0, 2);
            ChareProxy target = tempo.spawn(2, self -> {
                for (int expected = 1; expected <= 3; expected++) {
                    assertThat(self.receive(NUMBER)).isEqualTo(expected);
                }
            });
            tempo.send(relay, TARGET, target);
            tempo.receive(NUMBER.from(relay));
            unblock.run();
            tempo.awaitAll();
        }
    }

    @Test
    void aMemberLearnsWhyItsSiblingEndedEvenIfTheFailureItselfIsLate() {
        try (Tempo tempo = cluster.tempo()) {
            ChareProxy main = tempo.proxy();
            ArrayProxy array = tempo.array(3, self -> {
                switch (self.index()) {
                    case 0 -> assertThatThrownBy(() -> self.receive(NUMBER)).isInstanceOf(PeerFailedException.class);
                    case 1 -> throw new IOException("number " + self.receive(NUMBER));
                    default -> {
                        PeerFailedException thrown =
                                catchThrowableOfType(PeerFailedException.class, () -> self.receive(0, NUMBER));
                        self.send(main, TARGET, (ChareProxy) thrown.proxy());
                    }
                }
            });
            Runnable unblock = cluster.block(1, 2);
            tempo.send(array.at(1), NUMBER, 1);
            assertThat(tempo.receive(TARGET)).isEqualTo(array.at(1));
            unblock.run();
            assertThatThrownBy(() -> tempo.join(array)).hasRootCauseMessage("number 1");
        }
    }

    @Test
    void closeThrowsALostNodeThatNoCallHasReported() {
        cluster.tempo().compute(3, Chare::node);
        cluster.lose(1);
        assertThatThrownBy(cluster.tempo()::close)
                .isInstanceOf(ChareFailedException.class)
                .hasMessageContaining("node 1 is lost");
    }

    @Test
    void aMessageThatIsHeldUpOnTheWireIsNoDeadlock() {
        InProcessCluster slow = new InProcessCluster(ConfigFactory.parseString("tempo.nodes = 3"));
        try (Tempo job = slow.tempo()) {
            ChareProxy receiver = job.spawn(2, self -> self.receive(Contract.GO));
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(slow.block(1, 2));
            job.spawn(1, self -> self.send(receiver, Contract.GO, true));
            org.assertj.core.api.Assertions.assertThatNoException().isThrownBy(() -> job.join(receiver));
        }
    }
}
