package io.tempo.samples.embedded;

import com.typesafe.config.ConfigFactory;
import io.tempo.Member;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.pekko.Bridge;
import io.tempo.pekko.PekkoActor;
import io.tempo.pekko.PekkoTempo;
import io.tempo.samples.Sample;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.apache.pekko.cluster.Cluster;
import picocli.CommandLine.Command;

/**
 * A clustered Pekko application runs a Tempo job inside its own ActorSystem, and keeps running after that job. The
 * outer job, which {@code tempo sample} starts, serves only to launch the application once in each JVM.
 */
@Command(name = "embedded", description = "Runs a job inside a Pekko application: PekkoTempo, Bridge.")
public final class Embedded implements Sample {
    private static final Tag<Long> TAKINGS = Tag.of("takings");
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String SETTINGS = """
            pekko {
              loglevel = off
              stdout-loglevel = off
              coordinated-shutdown.run-by-actor-system-terminate = off
              actor.provider = cluster
              # The receptionist, which this application does not use, would need pekko-cluster-typed.
              actor.typed.library-extensions = []
              remote.artery.canonical { hostname = "127.0.0.1", port = 0 }
              remote.artery.bind.bind-timeout = 30s
              cluster.jmx.enabled = off
            }
            """;

    @Override
    public boolean run(Tempo launcher, int elements, PrintWriter out) {
        String name = "shop-" + UUID.randomUUID();
        List<Long> answers = launcher.compute(launcher.nodes(), jvm -> runApplication(jvm, name, elements))
                .getFirst();
        out.println("takings = " + answers.getFirst());
        out.println("next number, after the job = " + answers.getLast());
        return answers.equals(List.of(elements * (elements + 1L) / 2, elements + 1L));
    }

    private static List<Long> runApplication(Member jvm, String name, int customers) {
        ActorSystem<Till.Command> system = ActorSystem.create(
                Till.open(0, 0), name, ConfigFactory.parseString(SETTINGS).withFallback(jvm.config()));
        try {
            // Node 0 forms the Pekko cluster first, and only then tells the others its address.
            Cluster cluster = Cluster.get(system);
            if (jvm.index() == 0) {
                cluster.join(cluster.selfAddress());
            }
            String seed = jvm.bcast(0, cluster.selfAddress().toString());
            if (jvm.index() != 0) {
                cluster.join(AddressFromURIString.parse(seed));
                PekkoTempo.serve(system).join();
                return List.of();
            }
            long takings = runJob(system, customers);
            return List.of(takings, takeNumber(system));
        } finally {
            system.terminate();
            system.getWhenTerminated().toCompletableFuture().join();
        }
    }

    private static long runJob(ActorSystem<Till.Command> system, int customers) {
        try (Tempo tempo = PekkoTempo.start(system);
                Bridge bridge = Bridge.open(tempo, system)) {
            PekkoActor<Till.Command> till = bridge.expose(system);
            tempo.join(tempo.array(customers, self -> {
                long number = till.ask(Till.TakeNumber::new, PATIENCE);
                till.tell(new Till.Pay(number));
                // This request travels behind the payment, so its reply proves that the payment has arrived.
                till.ask(Till.Report::new, PATIENCE);
            }));
            system.tell(new Till.Report(bridge.refTo(tempo.proxy(), TAKINGS)));
            return tempo.receive(TAKINGS);
        }
    }

    private static long takeNumber(ActorSystem<Till.Command> system) {
        return AskPattern.<Till.Command, Long>ask(system, Till.TakeNumber::new, PATIENCE, system.scheduler())
                .toCompletableFuture()
                .join();
    }

    @Override
    public int defaultElements(Tempo tempo) {
        return 100;
    }
}
