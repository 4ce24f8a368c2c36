package io.tempo.pekko;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import io.tempo.PeerFailedException;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.TempoException;
import io.tempo.pekko.Application.Add;
import io.tempo.pekko.Application.Command;
import io.tempo.pekko.Application.Get;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Jobs, one after another, in an application's cluster of three JVMs whose frame sizes differ. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class HostedJobTest {
    private static final Tag<Long> AMOUNT = Tag.of("amount");
    private static final int SEED_PORT = Jobs.freePort();
    private static final List<Process> members = new ArrayList<>();
    private static Application application;

    @BeforeAll
    static void formCluster() throws IOException {
        application = new Application(Application.member(SEED_PORT, SEED_PORT, "256KiB"));
        for (String frameSize : List.of("32KiB", "64KiB")) {
            members.add(Jobs.launch(Application.class, Application.member(0, SEED_PORT, frameSize), Map.of()));
        }
    }

    @AfterAll
    static void endCluster() {
        members.forEach(member -> member.destroyForcibly().onExit().join());
        application.close();
    }

    private static Tempo start(String settings) {
        return PekkoTempo.start(application.system, ConfigFactory.parseString(settings));
    }

    @Test
    void aLongMessageFitsTheSmallestFrameAndTheShortQueue() throws IOException {
        byte[] message = new byte[8 << 20];
        new Random(1).nextBytes(message);
        try (Tempo tempo = start("tempo.nodes = 3, greeting = hello")) {
            assertThat(Jobs.processesOf(tempo)).doesNotHaveDuplicates();
            assertThat(tempo.compute(3, self -> self.config().getString("greeting") + Arrays.hashCode(message)))
                    .containsOnly("hello" + Arrays.hashCode(message));
        }
        for (Process member : members) {
            assertThat(member.inputReader()
                            .lines()
                            .filter(line -> line.equals("closed") || line.contains("Exception"))
                            .findFirst())
                    .contains("closed");
        }
    }

    @Test
    void charesOnEveryNodeTalkWithActors() {
        try (Tempo tempo = start("tempo.nodes = 3");
                Bridge bridge = Bridge.open(tempo, application.system)) {
            PekkoActor<Command> total = bridge.expose(application.system);
            var group = tempo.group(self -> {
                total.tell(new Add(self.receive(AMOUNT)));
                long seen = total.ask(Get::new, Duration.ofSeconds(30));
                assertThat(seen & (1L << self.index())).isNotZero();
            });
            group.forEach(member -> bridge.refTo(member, AMOUNT).tell(1L << group.indexOf(member)));
            tempo.join(group);

            assertThat(total.<Long>ask(Get::new, Duration.ofSeconds(30))).isEqualTo(7);
        }
    }

    @Test
    void tooFewMembersIsAnErrorThatSaysWhatToDo() {
        assertThatThrownBy(() -> start("tempo { nodes = 4, cluster.join-timeout = 1s }"))
                .isInstanceOf(TempoException.class)
                .hasMessageContainingAll("needs 4 nodes", "PekkoTempo.serve");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aMemberThatLeavesOrIsKilledFailsTheJobAndNotTheApplication() {
        CompletableFuture<Void> offer;
        try (Application fourth = new Application(Application.member(0, SEED_PORT, "256KiB"))) {
            CompletableFuture<Void> served = PekkoTempo.serve(fourth.system);
            assertLoss("tempo.nodes = 4", () -> served.cancel(false), "has left the job");
            offer = PekkoTempo.serve(fourth.system);
        }
        assertThatThrownBy(offer::join).hasMessageContaining("The ActorSystem ended");
        assertLoss(
                "tempo { nodes = 3, cluster.failure-timeout = 3s }",
                members.getFirst()::destroyForcibly,
                "unreachable");
        assertThat(application.cluster().isTerminated()).isFalse();
    }

    private static void assertLoss(String settings, Runnable fault, String reason) {
        assertThatThrownBy(() -> {
                    try (Tempo tempo = start(settings)) {
                        fault.run();
                        Jobs.waitOn(0, tempo);
                    }
                })
                .isInstanceOf(PeerFailedException.class)
                .hasMessageContaining(reason);
    }
}
