package io.tempo.pekko;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.Cluster;

/** A Pekko application whose guardian keeps a total. As a program, it is a member that serves job after job. */
final class Application implements AutoCloseable {
    final ActorSystem<Command> system;

    sealed interface Command {}

    record Add(long amount) implements Command {}

    record Get(ActorRef<Long> replyTo) implements Command {}

    Application(Config config) {
        system = ActorSystem.create(total(0), "shop", ConfigFactory.load(config));
    }

    /** The queue is far shorter than a link's window, and nobody is ever downed. */
    static Config member(int port, int seedPort, String frameSize) {
        return ConfigFactory.parseString("""
                pekko {
                  loglevel = off, stdout-loglevel = off
                  actor { provider = cluster, typed.library-extensions = [] }
                  remote.artery {
                    canonical { hostname = "127.0.0.1", port = %d }
                    bind.bind-timeout = 30s
                    advanced { maximum-frame-size = %s, outbound-message-queue-size = 64 }
                  }
                  cluster {
                    seed-nodes = ["pekko://shop@127.0.0.1:%d"]
                    gossip-interval = 100ms, leader-actions-interval = 100ms, periodic-tasks-initial-delay = 100ms
                    jmx.enabled = off
                  }
                  coordinated-shutdown.run-by-actor-system-terminate = off
                }
                """.formatted(port, frameSize, seedPort));
    }

    public static void main(String[] args) {
        Application member = new Application(ConfigFactory.parseString(args[0]));
        while (true) {
            System.out.println(PekkoTempo.serve(member.system)
                    .handle((nothing, failure) -> failure == null ? "closed" : failure.toString())
                    .join());
        }
    }

    private static Behavior<Command> total(long sum) {
        return Behaviors.receiveMessage(command -> switch (command) {
            case Add add -> total(sum + add.amount);
            case Get get -> {
                get.replyTo.tell(sum);
                yield Behaviors.same();
            }
        });
    }

    Cluster cluster() {
        return Cluster.get(system);
    }

    @Override
    public void close() {
        system.terminate();
        system.getWhenTerminated().toCompletableFuture().join();
    }
}
