package io.tempo.benchmarks;

import com.typesafe.config.ConfigFactory;
import java.io.BufferedReader;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.UntypedAbstractActor;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.sharding.ClusterSharding;
import org.apache.pekko.cluster.sharding.ClusterShardingSettings;
import org.apache.pekko.cluster.sharding.ShardRegion;

/**
 * The calls of {@link KeyedWork} on Pekko Cluster Sharding, in two JVMs. It prints the microseconds of a call. A message is
 * only its key, which Pekko has a fast serializer for: a {@code Long} wants a reply, and an {@code Integer} none.
 */
public final class ShardingWork {
    private static final int SHARDS = 100;

    /** The queues hold a whole round of calls, since Pekko drops what does not fit. */
    private static final String SETTINGS = """
            pekko { loglevel = off, stdout-loglevel = off, actor.provider = cluster }
            # The typed actors of other benchmarks are on the class path, and their receptionist would need another module.
            pekko.actor.typed.library-extensions = []
            pekko.remote.artery { canonical { hostname = "127.0.0.1", port = 0 }, advanced.outbound-message-queue-size = 200000 }
            pekko.cluster { min-nr-of-members = 2, jmx.enabled = off, sharding { buffer-size = 200000, passivation.strategy = none } }
            """;

    private final ActorSystem system =
            ActorSystem.create("peer", ConfigFactory.parseString(SETTINGS).withFallback(ConfigFactory.load()));

    private ShardingWork() {}

    private static final class Counter extends UntypedAbstractActor {
        private long count;

        @Override
        public void onReceive(Object message) {
            count++;
            if (message instanceof Long) {
                getSender().tell(count, getSelf());
            }
        }
    }

    /** Takes the work's name and the number of keys or, in the second JVM, "join" and the first one's address. */
    public static void main(String[] arguments) throws Exception {
        ShardingWork peer = new ShardingWork();
        try {
            if (arguments[0].equals("join")) {
                ActorRef unused = peer.join(arguments[1]);
                System.out.println("up");
                System.in.readAllBytes();
            } else {
                System.out.println(peer.measure(arguments[0], Laps.scaled(Integer.parseInt(arguments[1]))));
            }
        } finally {
            // Leaving the cluster in good order takes seconds, and nothing depends on it.
            System.out.flush();
            Runtime.getRuntime().halt(0);
        }
    }

    private ActorRef join(String seed) throws InterruptedException {
        Semaphore isUp = new Semaphore(0);
        Cluster.get(system).join(AddressFromURIString.parse(seed));
        Cluster.get(system).registerOnMemberUp((Runnable) isUp::release);
        isUp.acquire();
        return ClusterSharding.get(system)
                .start(
                        "counter",
                        Props.create(Counter.class, Counter::new),
                        ClusterShardingSettings.create(system),
                        new ShardRegion.HashCodeMessageExtractor(SHARDS) {
                            @Override
                            public String entityId(Object message) {
                                return message.toString();
                            }
                        });
    }

    private double measure(String work, int keys) throws Exception {
        String address = Cluster.get(system).selfAddress().toString();
        Process other = new ProcessBuilder(Trial.java(ShardingWork.class, List.of(), "join", address))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (OutputStream lifeline = other.getOutputStream();
                BufferedReader lines = other.inputReader(java.nio.charset.StandardCharsets.UTF_8)) {
            ActorRef region = join(address);
            Laps.check("up".equals(lines.readLine()));
            Semaphore done = new Semaphore(0);
            ActorRef driver = system.actorOf(Props.create(Driver.class, () -> new Driver(region, keys, done)));
            Laps.Batch rounds = repeats -> {
                for (int repeat = 0; repeat < repeats; repeat++) {
                    driver.tell(work, ActorRef.noSender());
                    done.acquire();
                }
            };
            // The shards are allocated before the warm-up, so that this takes none of its time.
            rounds.run(1);
            return Laps.micros(rounds) / keys;
        } finally {
            other.waitFor();
        }
    }

    /** Calls each key once in a round. A round of void calls ends with a call with a reply to each shard. */
    private static final class Driver extends UntypedAbstractActor {
        private final ActorRef region;
        private final int keys;
        private final Semaphore done;
        private Iterator<Long> unsent = Collections.emptyIterator();
        private int unanswered;

        Driver(ActorRef region, int keys, Semaphore done) {
            this.region = region;
            this.keys = keys;
            this.done = done;
        }

        @Override
        public void onReceive(Object message) {
            if (message.equals("replies")) {
                unsent = LongStream.range(0, keys).iterator();
            } else if (message.equals("one-way")) {
                IntStream.range(0, keys).forEach(key -> region.tell(key, getSelf()));
                Set<Integer> shards = new HashSet<>();
                unsent = LongStream.range(0, keys)
                        .filter(key -> shards.add(Math.abs(Long.toString(key).hashCode() % SHARDS)))
                        .limit(SHARDS)
                        .iterator();
            } else {
                unanswered--;
            }
            for (; unsent.hasNext() && unanswered < KeyedWork.WINDOW; unanswered++) {
                region.tell(unsent.next(), getSelf());
            }
            if (unanswered == 0) {
                done.release();
            }
        }
    }
}
