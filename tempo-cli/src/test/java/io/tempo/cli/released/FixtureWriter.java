package io.tempo.cli.released;

import static io.tempo.cli.released.Stored.KEPT;
import static io.tempo.cli.released.Stored.MEMBERS;
import static java.util.Map.entry;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.Actors;
import io.tempo.ArraySpec;
import io.tempo.Body;
import io.tempo.Chare;
import io.tempo.ChareProxy;
import io.tempo.ChareStoppedError;
import io.tempo.CheckpointException;
import io.tempo.Ended;
import io.tempo.ExactSum;
import io.tempo.Inbox;
import io.tempo.Layout;
import io.tempo.Match;
import io.tempo.Member;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Redistribution;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import io.tempo.TempoException;
import io.tempo.pekko.Bridge;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.io.FileUtils;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;

/**
 * The program with which Tempo 0.1.0 wrote the checkpoints and traces in {@code released-0.1.0}. It is here to show what
 * they hold. Users have such files, so never write them again with a later build.
 */
final class FixtureWriter {
    static final Tag<Ended> ENDED = Tag.of("ended");

    private FixtureWriter() {}

    /** Takes the folder to write to. */
    public static void main(String[] args) throws Exception {
        writeValues(Path.of(args[0], "values"));
        writeTwoArrays(Path.of(args[0], "two-arrays"));
        writeTrace(Path.of(args[0], "trace.json"));
        writeTraceWithLoss(Path.of(args[0], "trace-with-loss.json"));
    }

    static Tempo simulate(int nodes, String settings) {
        return Tempo.start(ConfigFactory.parseString(
                "tempo { transport = simulated, simulation.report = false, nodes = " + nodes + "\n" + settings + "}"));
    }

    static String savingTo(Path folder, int everySteps) {
        return "checkpoint { every-steps = " + everySteps + ", directory = " + quote(folder) + " }\n";
    }

    private static String quote(Path path) {
        return ConfigUtil.quoteString(path.toString());
    }

    private static void writeTwoArrays(Path folder) {
        try (Tempo tempo = simulate(3, savingTo(folder, 10))) {
            tempo.array(ArraySpec.of(Stored.RING_MEMBERS).named("first"), Stored.ring(12, 31));
            tempo.array(ArraySpec.of(Stored.RING_MEMBERS).named("second").roundRobin(), Stored.ring(25, 17));
            tempo.awaitAll();
        }
    }

    private static void writeValues(Path folder) {
        Map<String, Object> common = new LinkedHashMap<>(plainValues());
        common.put("pekko actor", exposedActor());
        common.put("gathered", gatheredOnOneNode());
        common.putAll(exceptions());
        try (Tempo tempo = simulate(3, savingTo(folder, 2))) {
            common.putAll(otherChares(tempo));
            tempo.compute(ArraySpec.of(MEMBERS).named("keeper"), Stored.values(self -> {
                Map<String, Object> values = new LinkedHashMap<>(common);
                addOwnValues(self, values);
                leaveMail(self);
                return values;
            }));
        }
    }

    private static Map<String, Object> plainValues() {
        Stored.External external = new Stored.External();
        external.content = Op.max();
        return Map.ofEntries(
                entry("block", Layout.block(10, 3)),
                entry("counts", Layout.counts(1, 0, 4)),
                entry("cyclic", Layout.blockCyclic(10, 3, 2)),
                entry("plan", Stored.PLAN),
                entry("piece", Stored.PLAN.pieces().findFirst().orElseThrow()),
                entry("operators", List.of(Op.sum(), Op.product(), Op.min(), Op.max(), Op.and(), Op.or(), Op.xor())),
                entry("min location", Op.minLocation()),
                entry("max location", Op.maxLocation()),
                entry("exact sum", Op.exactSum()),
                entry("sum", ExactSum.of(1e100, 1)),
                entry("lambda", Stored.plusOffset(100)),
                entry("any", Match.any()),
                entry("any key", KEPT.anyKey()),
                entry("any of", Match.anyOf(KEPT.at(1), KEPT.at(2))),
                entry("ready", Pending.of("ready")),
                entry("blocks spec", ArraySpec.of(4).named("blocks")),
                entry("round-robin spec", ArraySpec.of(4).roundRobin()),
                entry("placed spec", ArraySpec.of(4).placedBy(new Stored.OnNode(1))),
                entry("blocks", ArraySpec.of(4).placement(2)),
                entry("round-robin", ArraySpec.of(4).roundRobin().placement(2)),
                entry("runs", ArraySpec.of(4).placedBy(new Stored.OnNode(1)).placement(2)),
                entry("steps", Steps.of(3, new Stored.StartAtIndex(), new Stored.AddTen())),
                entry("serving", Actors.serving(new Stored.NewJournal())),
                entry("with hooks", new Stored.WithHooks(Layout.block(8, 2), 7)),
                entry("external", external),
                entry("replaced", new Stored.Replaced(42)),
                entry("jdk", jdkSerialForms()));
    }

    static List<Object> jdkSerialForms() {
        return List.of(
                URI.create("urn:tempo:stored"),
                Locale.CANADA_FRENCH,
                ZonedDateTime.of(2000, 2, 29, 1, 2, 3, 4, ZoneOffset.ofHours(5)),
                new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1)),
                Collections.unmodifiableList(new ArrayList<>(List.of(1, 2))),
                Collections.synchronizedMap(new TreeMap<>(Map.of(3, 4))),
                Collections.nCopies(2, "twice"),
                new CopyOnWriteArrayList<>(List.of(5)),
                new ConcurrentSkipListMap<>(Map.of(6, 7)),
                new AbstractMap.SimpleEntry<>(8, 9));
    }

    /** Only members that share a node get a list of Tempo's own class. */
    private static Object gatheredOnOneNode() {
        AtomicReference<List<Integer>> gathered = new AtomicReference<>();
        Tempo.run(3, self -> gathered.set(self.allgather(10 * self.index())));
        return gathered.get();
    }

    private static Object exposedActor() {
        ActorSystem system = ActorSystem.create("stored");
        try (Tempo tempo = Tempo.start();
                Bridge bridge = Bridge.open(tempo, system)) {
            return bridge.expose(Adapter.toTyped(system.deadLetters()));
        } finally {
            system.terminate();
        }
    }

    /** Each is thrown by Tempo itself, and so has the causes that Tempo gives it. */
    private static Map<String, Object> exceptions() {
        Map<String, Object> thrown = new LinkedHashMap<>();
        try (Tempo tempo = simulate(2, "")) {
            thrown.put("refused", thrownBy(() -> tempo.send(tempo.proxy(), KEPT, Thread.currentThread())));
            thrown.put("limit", thrownBy(() -> tempo.array(Integer.MAX_VALUE, self -> {})));
            thrown.put("mismatch", thrownBy(() -> tempo.compute(2, self -> self.bcast(self.index(), 1))));
            thrown.put("stand-in", thrownBy(() -> tempo.join(tempo.spawn(1, FixtureWriter::throwUncopyable))));
            thrown.put("deadlock", thrownBy(() -> tempo.receive(KEPT)));
        }
        try (Tempo tempo = simulate(2, "simulation.faults = [{ kind = dead-node, node = 1, at = 1ms }]")) {
            thrown.put("lost node", thrownBy(() -> tempo.sleep(Duration.ofMinutes(1))));
        } catch (TempoException reportedAgain) {
            System.err.println(reportedAgain.getMessage());
        }
        Tempo closed = simulate(1, "");
        Inbox inbox = closed.inbox();
        closed.close();
        thrown.put("stopped", thrownBy(() -> inbox.receive(KEPT)));
        thrown.put("checkpoint", new CheckpointException("damaged"));
        return thrown;
    }

    private static Throwable thrownBy(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException | ChareStoppedError thrown) {
            return thrown;
        }
        throw new AssertionError("Nothing was thrown.");
    }

    private static void throwUncopyable(Chare self) {
        throw new Uncopyable(Thread.currentThread());
    }

    private static final class Uncopyable extends RuntimeException {
        @SuppressWarnings("UnusedVariable") // It is what cannot be copied.
        private final Thread thread;

        Uncopyable(Thread thread) {
            super("holds a thread", new ArithmeticException("beneath"));
            this.thread = thread;
        }
    }

    private static Map<String, Object> otherChares(Tempo tempo) {
        ChareProxy main = tempo.proxy();
        ChareProxy chare = tempo.spawn(2, self -> {});
        ArraySpec spec = ArraySpec.of(5);
        Duration second = Duration.ofSeconds(1);
        tempo.send(main, KEPT, "counted");
        try (Inbox inbox = tempo.inbox()) {
            return Map.ofEntries(
                    entry("main", main),
                    entry("inbox", inbox.proxy()),
                    entry("chare", chare),
                    entry("group", tempo.group(self -> {})),
                    entry("blocks array", tempo.array(spec.named("in-blocks"), self -> {})),
                    entry("round-robin array", tempo.array(spec.named("dealt").roundRobin(), self -> {})),
                    entry("placed array", tempo.array(spec.named("placed").placedBy(index -> 2), self -> {})),
                    entry("typed chare", Actors.proxy(Stored.Journal.class, chare)),
                    entry("from main", KEPT.at(3).from(main)),
                    entry("supervised", Body.supervised(new Stored.Picky(main), 1, second)),
                    entry("forgiving", Body.supervised(new Stored.Picky(main), 1, second, Duration.ofMinutes(1))),
                    entry("own exception", new Stored.OwnException(main, new IOException("disk"))),
                    entry("counters", tempo.counters(0)));
        }
    }

    private static void addOwnValues(Member self, Map<String, Object> values) {
        Actors<Stored.Journal> journals = Actors.of(Stored.Journal.class, self.collection());
        Member reversed = self.split(0, -self.index());
        reversed.send(reversed.index(), KEPT, "for the old split");
        values.put("self", self.proxy());
        values.put("array", self.collection());
        values.put("split", reversed.collection());
        values.put("split self", reversed.proxy());
        values.put("actors", journals);
        values.put("typed self", journals.at(self.index()));
        values.put("typed all", journals.all());
    }

    private static void leaveMail(Member self) {
        int next = (self.index() + 1) % MEMBERS;
        Stored.Journal journal =
                Actors.proxy(Stored.Journal.class, self.collection().at(next));
        journal.add("unread", new int[] {self.index()});
        var unused = journal.count();
        int first = 3 * self.index();
        Stored.PLAN.send(self, self.collection(), new int[] {first, first + 1, first + 2});
        self.send(next, KEPT.at(7), Layout.block(6, 2));
        ChareProxy failing = self.spawn(next, FixtureWriter::throwUncopyable);
        self.watch(failing, ENDED);
        thrownBy(() -> self.join(failing));
        self.sleep(Duration.ofSeconds(1));
    }

    private static void writeTrace(Path file) throws Exception {
        try (Tempo tempo = simulate(2, "limits.unread-bytes = 4MiB, trace.file = " + quote(file))) {
            tempo.compute(ArraySpec.of(2).named("caller"), FixtureWriter::callEverything);
            tempo.join(tempo.group(self -> self.sleep(Duration.ofMillis(1))));
            tempo.compute(2, Steps.<Long>of(2, self -> 0L, (self, state, step) -> {
                self.moveTo(0);
                return state;
            }));
            Stored.Journal journal = tempo.actor(1, Stored.Journal.class, new Stored.NewJournal());
            journal.entries();
            tempo.counters(1);
            tempo.awaitQuiescence();
            tempo.stop(Actors.addressOf(journal));
            try (Inbox inbox = tempo.inbox()) {
                ChareProxy slow = tempo.spawn(self -> {
                    self.sleep(Duration.ofMillis(2));
                    for (int i = 0; i < 8; i++) {
                        self.receive(KEPT);
                    }
                });
                for (int i = 0; i < 8; i++) {
                    inbox.send(slow, KEPT, new byte[1 << 20]);
                }
            }
            tempo.spawn(1, self -> self.sleep(Duration.ofMillis(1)));
            tempo.awaitAll();
        }
    }

    private static boolean callEverything(Member self) throws Exception {
        Tag<int[]> numbers = Tag.of("numbers");
        List<Integer> each = List.of(1, 2);
        self.declareWork(Duration.ofMillis(5L * self.index()));
        self.barrier();
        for (int i = 0; i < 4; i++) {
            self.send(1 - self.index(), numbers, new int[1]);
        }
        self.receive(numbers);
        self.receiveInto(numbers, new int[1]);
        self.poll(numbers, Duration.ofSeconds(1));
        self.select().on(numbers, message -> {}).once();
        self.poll(numbers, Duration.ofMillis(1));
        self.bcast(0, 1);
        self.reduce(0, 1, Op.sum());
        self.allreduce(1, Op.sum());
        self.reduceTo(self.collection().at(0), Stored.PASSED, 1L, Op.sum());
        self.bcastInPlace(0, new int[1]);
        self.allreduceInPlace(new int[1], Op.sum());
        self.scan(1, Op.sum());
        self.exscan(1, 0, Op.sum());
        self.gather(0, 1);
        self.allgather(1);
        self.scatter(0, each);
        self.alltoall(each);
        self.reduceScatter(each, Op.sum());
        self.split(0, 0);
        self.barrierAsync().await();
        self.bcastAsync(0, 1).await();
        self.allreduceAsync(1, Op.sum()).await();
        Redistribution.plan(Layout.block(4, 2), Layout.blockCyclic(4, 2, 1)).run(self, new int[2], new int[2]);
        return self.fork(1 - self.node(), forked -> true).await();
    }

    private static void writeTraceWithLoss(Path file) throws IOException {
        Path saved = Files.createTempDirectory("tempo-fixture-");
        String death = "simulation { detection = 1ms, faults = [{ kind = dead-node, node = 2, at = 5ms }] }\n";
        try (Tempo tempo =
                simulate(3, savingTo(saved, 2) + death + "trace { max-events = 90, file = " + quote(file) + " }")) {
            tempo.compute(3, Steps.<Long>of(10, self -> 0L, (self, state, step) -> {
                self.declareWork(Duration.ofMillis(1 + self.index()));
                return state;
            }));
        } finally {
            FileUtils.deleteDirectory(saved.toFile());
        }
    }
}
