package io.tempo.benchmarks;

import java.util.Arrays;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.ConfigFactory;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.Props;
import org.apache.pekko.actor.UntypedAbstractActor;

/** The same work on plain Pekko actors with their default dispatcher. It prints microseconds. */
public final class PekkoWork {
    static final int SENDERS = 64;

    /** Artery drops what its queue of 3,072 cannot hold, so a stream over it waits for acknowledgements. */
    private static final int ARTERY_WINDOW = 1000;

    private static final String ARTERY = """
            pekko.actor.provider = remote
            pekko.remote.warn-about-direct-use = off
            pekko.remote.artery.canonical { hostname = "127.0.0.1", port = 0 }
            pekko.actor.serializers.order = io.tempo.benchmarks.OrderSerializer
            pekko.actor.serialization-bindings { "io.tempo.benchmarks.Order" = order }
            """;

    private final ActorSystem system;
    private final Semaphore done = new Semaphore(0);

    private PekkoWork(boolean isRemote) {
        system = ActorSystem.create(
                "peer",
                ConfigFactory.parseString(
                                "pekko { loglevel = off, stdout-loglevel = off }\n" + (isRemote ? ARTERY : ""))
                        .withFallback(ConfigFactory.load()));
    }

    private interface Behaviour {
        void on(Object message, UntypedAbstractActor actor);
    }

    private static final class Scripted extends UntypedAbstractActor {
        private final Behaviour behaviour;

        Scripted(Behaviour behaviour) {
            this.behaviour = behaviour;
        }

        @Override
        public void onReceive(Object message) {
            behaviour.on(message, this);
        }
    }

    private static Props props(Behaviour behaviour) {
        return Props.create(Scripted.class, () -> new Scripted(behaviour));
    }

    /** Takes the work's name and a count. */
    public static void main(String[] arguments) throws Exception {
        PekkoWork peer = new PekkoWork(arguments[0].startsWith("artery"));
        try {
            if (arguments[0].equals("artery-serve")) {
                peer.serve();
            } else {
                System.out.println(peer.measure(arguments[0], Laps.scaled(Integer.parseInt(arguments[1]))));
            }
        } finally {
            peer.system.terminate();
        }
    }

    private double measure(String work, int count) throws Exception {
        return switch (work) {
            case "round-trip" -> roundTrip(answerer(Integer.MAX_VALUE), new byte[Double.BYTES]);
            case "many-senders" -> manySenders(count);
            case "one-way" -> oneWay(answerer(count), count, count);
            case "ring" -> ring(count);
            case "spawn" -> spawn(count);
            case "artery-round-trip", "artery-order-round-trip", "artery-one-way" -> overArtery(work, count);
            default -> throw new IllegalArgumentException("There is no work called " + work + ".");
        };
    }

    /** Returns an actor that echoes every message but a number, of which it answers only each {@code window}-th. */
    private ActorRef answerer(int window) {
        return system.actorOf(
                props((message, actor) -> {
                    if (!(message instanceof Integer number) || (number + 1) % window == 0) {
                        actor.getSender().tell(message, actor.getSelf());
                    }
                }),
                "answerer");
    }

    private void serve() throws IOException {
        answerer(Laps.scaled(ARTERY_WINDOW));
        System.out.println(
                ((org.apache.pekko.actor.ExtendedActorSystem) system).provider().getDefaultAddress()
                        + "/user/answerer");
        System.in.readAllBytes();
    }

    private double overArtery(String work, int count) throws Exception {
        Process other = new ProcessBuilder(Trial.java(PekkoWork.class, List.of(), "artery-serve"))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (OutputStream lifeline = other.getOutputStream();
                BufferedReader lines = other.inputReader(UTF_8)) {
            ActorRef remote = system.actorSelection(lines.readLine())
                    .resolveOne(Duration.ofSeconds(30))
                    .toCompletableFuture()
                    .join();
            return switch (work) {
                case "artery-round-trip" -> roundTrip(remote, new byte[Double.BYTES]);
                case "artery-order-round-trip" -> roundTrip(remote, Order.example());
                default -> oneWay(remote, count, Laps.scaled(ARTERY_WINDOW));
            };
        } finally {
            other.waitFor();
        }
    }

    private double drive(ActorRef driver) throws Exception {
        return Laps.micros(repeats -> {
            driver.tell((long) repeats, ActorRef.noSender());
            done.acquire();
        });
    }

    private double roundTrip(ActorRef echo, Object value) throws Exception {
        long[] left = {0};
        return drive(system.actorOf(props((message, actor) -> {
            left[0] = message instanceof Long repeats ? repeats : left[0] - 1;
            if (left[0] > 0) {
                echo.tell(value, actor.getSelf());
            } else {
                done.release();
            }
        })));
    }

    private double oneWay(ActorRef sink, int messages, int window) throws Exception {
        long[] unsent = {0};
        int[] unanswered = {0};
        return drive(system.actorOf(props((message, actor) -> {
            if (message instanceof Long repeats) {
                unsent[0] = repeats * messages / window;
            } else {
                unanswered[0]--;
            }
            for (; unsent[0] > 0 && unanswered[0] < 2; unsent[0]--, unanswered[0]++) {
                for (int i = 0; i < window; i++) {
                    sink.tell(i, actor.getSelf());
                }
            }
            if (unanswered[0] == 0) {
                done.release();
            }
        })));
    }

    private double manySenders(int messages) throws Exception {
        int each = Math.ceilDiv(messages, SENDERS);
        ActorRef[] senders = new ActorRef[SENDERS];
        long[] left = {0};
        ActorRef receiver = system.actorOf(props((message, actor) -> {
            if (message instanceof Long repeats) {
                left[0] = repeats * SENDERS * each;
                for (ActorRef sender : senders) {
                    sender.tell(repeats, actor.getSelf());
                }
            } else if (--left[0] == 0) {
                done.release();
            }
        }));
        Arrays.setAll(senders, index -> system.actorOf(props((message, actor) -> {
            for (int i = 0; i < each * (Long) message; i++) {
                receiver.tell(i % each, actor.getSelf());
            }
        })));
        return drive(receiver);
    }

    private double ring(int size) throws Exception {
        ActorRef[] actors = new ActorRef[size];
        long[] laps = {0};
        actors[0] = system.actorOf(props((message, actor) -> {
            laps[0] = message instanceof Long repeats ? repeats : laps[0] - 1;
            if (laps[0] > 0) {
                actors[1].tell(1, actor.getSelf());
            } else {
                done.release();
            }
        }));
        for (int index = 1; index < size; index++) {
            int next = (index + 1) % size;
            actors[index] = system.actorOf(
                    props((message, actor) -> actors[next].tell((Integer) message + 1, actor.getSelf())));
        }
        return drive(actors[0]) / size;
    }

    private double spawn(int count) throws Exception {
        Props child = props((message, actor) -> {
            actor.getSender().tell(message, actor.getSelf());
            actor.getContext().stop(actor.getSelf());
        });
        long[] left = {0};
        return drive(system.actorOf(props((message, actor) -> {
            if (message instanceof Long repeats) {
                left[0] = repeats * count;
                for (int i = 0; i < repeats * count; i++) {
                    actor.getContext().actorOf(child).tell(i, actor.getSelf());
                }
            } else if (--left[0] == 0) {
                done.release();
            }
        })));
    }
}
