package io.tempo.pekko.internal.hosted;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.tempo.pekko.internal.wire.Inbound;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.UntypedAbstractActor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The wires of two nodes, driven by the test. Their actors only queue what they get, and nobody watches them. */
class HostedWireTest {
    @AutoClose("terminate")
    private static final ActorSystem system = ActorSystem.create("test", ConfigFactory.parseString("""
            pekko {
              loglevel = off, stdout-loglevel = off
              actor.provider = cluster
              library-extensions = ["org.apache.pekko.serialization.SerializationExtension$", "org.apache.pekko.stream.SystemMaterializer$"]
              remote.artery { canonical { hostname = "127.0.0.1", port = 0 }, bind.bind-timeout = 30s }
              cluster.jmx.enabled = off
              coordinated-shutdown.run-by-actor-system-terminate = off
            }
            """));

    private final HostSystem host = HostSystem.of(system);
    private final BlockingQueue<Object> toLeader = new LinkedBlockingQueue<>();
    private final List<ActorRef> actors = List.of(actorFor(toLeader), actorFor(new LinkedBlockingQueue<>()));
    private final Inbound leaderInbound = new Inbound();
    private final HostedWire leader = new HostedWire(host, 0, actors, 1000, Duration.ofDays(1), leaderInbound);
    private final HostedWire worker = new HostedWire(host, 1, actors, 1000, Duration.ofDays(1), new Inbound());

    private static ActorRef actorFor(BlockingQueue<Object> queue) {
        return system.actorOf(Props.create(UntypedAbstractActor.class, () -> new UntypedAbstractActor() {
            @Override
            public void onReceive(Object message) {
                queue.add(message);
            }
        }));
    }

    @Test
    void nodeZeroLearnsWithoutAWatchThatAWorkersActorHasStopped() throws InterruptedException {
        worker.onStopped();
        leader.onMessage((byte[]) toLeader.take());

        assertThat(leaderInbound.firstLoss.getNow("none")).contains("Node 1 is lost", "has left the job");
    }

    @Test
    void aWireThatWasClosedSendsNoGoodbyeToBecomeADeadLetter() throws InterruptedException {
        worker.close();
        worker.onStopped();
        actors.getFirst().tell("next", ActorRef.noSender());

        assertThat(toLeader.take()).isEqualTo("next");
    }
}
