package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.ArraySpec;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Op;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The waits for a core in a job's trace. */
class CoreWaitsTest {
    private static final Tag<Integer> TOKEN = Tag.of("token");
    private static final Duration WORK = Duration.ofMillis(10);

    @TempDir
    private Path folder;

    private record CoreWait(String chare, int node, double startMillis, double millis) {}

    private static Tempo start(String settings) {
        return Tempo.start(ConfigFactory.parseString(
                "tempo { transport = simulated, simulation.report = false\n" + settings + "}"));
    }

    private String tracing() {
        return "\ntrace.file = "
                + ConfigUtil.quoteString(folder.resolve("trace.json").toString());
    }

    private List<? extends Config> events() {
        return ConfigFactory.parseFile(folder.resolve("trace.json").toFile()).getConfigList("traceEvents");
    }

    /** Returns the waits, the shortest first. */
    private List<CoreWait> coreWaitsOf(String settings, Consumer<Tempo> program) {
        try (Tempo tempo = start(settings + tracing())) {
            program.accept(tempo);
        }
        List<? extends Config> events = events();
        Map<Integer, String> names = events.stream()
                .filter(event -> event.getString("name").equals("thread_name"))
                .collect(Collectors.toMap(
                        event -> event.getInt("tid"), event -> event.getString("args.name"), (one, same) -> one));
        return events.stream()
                .filter(event -> event.hasPath("cat") && event.getString("cat").equals("core"))
                .map(event -> new CoreWait(
                        names.get(event.getInt("tid")), event.getInt("pid"), millis(event, "ts"), millis(event, "dur")))
                .sorted(Comparator.comparingDouble(CoreWait::millis))
                .toList();
    }

    /** Rounds to a tenth, which hides the microseconds that messages and sleeps add. */
    private static double millis(Config event, String key) {
        return Math.round(event.getDouble(key) / 100) / 10.0;
    }

    @ParameterizedTest
    @CsvSource({"1, 60", "2, 20", "4, 0"})
    void membersWaitForTheCoresOfTheirOwnNode(int cores, double millisOnEachNode) {
        List<CoreWait> waits = coreWaitsOf(
                "nodes = 2, simulation.cores = " + cores,
                tempo -> tempo.join(tempo.array(ArraySpec.of(8).named("grid"), self -> self.declareWork(WORK))));
        for (int node : new int[] {0, 1}) {
            List<CoreWait> own =
                    waits.stream().filter(wait -> wait.node == node).toList();
            assertThat(own).extracting(CoreWait::chare).doesNotHaveDuplicates().hasSize(4 - cores);
            assertThat(own.stream().mapToDouble(CoreWait::millis).sum()).isEqualTo(millisOnEachNode);
        }
    }

    @Test
    void theMainChareWaitsToo() {
        assertThat(coreWaitsOf("nodes = 1", tempo -> {
                    tempo.spawn(self -> self.declareWork(WORK));
                    tempo.sleep(Duration.ofMillis(4));
                    tempo.declareWork(WORK);
                }))
                .containsExactly(new CoreWait("main", 0, 4, 6));
    }

    @Test
    void anElementWaitsBehindOtherElementsButNotBehindItsOwnCalls() {
        assertThat(coreWaitsOf("nodes = 1", tempo -> {
                    Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
                    tallies.at(1L).work(WORK, 0);
                    tallies.at(1L).work(WORK, 0);
                    tempo.sleep(Duration.ofMillis(13));
                    tallies.at(2L).work(WORK, 0);
                    tempo.awaitQuiescence();
                }))
                .extracting(CoreWait::chare, CoreWait::millis)
                .containsExactly(tuple("tallies[2]", 7.0));
    }

    @Test
    void aForkWaitsFromWhenItIsQueued() {
        assertThat(coreWaitsOf("nodes = 1", tempo -> {
                    for (int fork = 0; fork < 3; fork++) {
                        tempo.forkAnywhere(self -> {
                            self.declareWork(WORK);
                            return 0;
                        });
                    }
                    tempo.awaitAll();
                }))
                .extracting(CoreWait::startMillis, CoreWait::millis)
                .containsExactly(tuple(0.0, 10.0), tuple(0.0, 20.0));
    }

    @Test
    void aStoredElementDoesNotWaitForACoreWhileItIsLoadedOrSaved() {
        assertThat(coreWaitsOf("nodes = 1", tempo -> {
                    Keyed<Long, Account> accounts = tempo.keyed(
                            Account.class, KeyedSpec.<Long>named("accounts").stored(), Account.Simple::new);
                    accounts.at(1L).add(10);
                    accounts.at(1L).add(20);
                    tempo.awaitQuiescence();
                }))
                .isEmpty();
    }

    @Test
    void callsThatAMoveHoldsUpWaitForNoCore() {
        String joining = "faults = [{ kind = joining-node, at = 50ms }]";
        List<CoreWait> waits = coreWaitsOf(
                "nodes = 1, cluster.max-nodes = 2, simulation { latency = 5ms, " + joining + " }", tempo -> {
                    Tally staying = Tally.array(tempo, "tallies").at(1L);
                    for (int call = 0; call < 300; call++) {
                        staying.work(Duration.ZERO, 0);
                        tempo.sleep(Duration.ofMillis(1));
                    }
                });
        assertThat(waits).isEmpty();
    }

    /** A real job's times vary, but whatever they are, its slices must nest. */
    @Test
    void inARealJobNoWaitForACoreCrossesAnotherEvent() {
        int members = 4 * Runtime.getRuntime().availableProcessors();
        List<CoreWait> waits = coreWaitsOf(
                "transport = local",
                tempo -> tempo.join(tempo.array(members, self -> {
                    for (int step = 0; step < 5; step++) {
                        for (long start = System.nanoTime(); System.nanoTime() - start < 1_000_000; ) {
                            Thread.onSpinWait();
                        }
                        self.send((self.index() + 1) % members, TOKEN, step);
                        self.receive(TOKEN);
                        self.barrier();
                    }
                })));
        assertThat(waits).isNotEmpty();
        List<? extends Config> slices =
                events().stream().filter(event -> event.hasPath("dur")).toList();
        Map<Integer, TreeSet<Long>> bounds = new HashMap<>();
        for (Config slice : slices) {
            bounds.computeIfAbsent(slice.getInt("tid"), chare -> new TreeSet<>())
                    .addAll(List.of(nanos(slice, "ts"), endNanos(slice)));
        }
        assertThat(slices)
                .filteredOn(slice -> slice.getString("cat").equals("core"))
                .allSatisfy(slice -> assertThat(bounds.get(slice.getInt("tid"))
                                .subSet(nanos(slice, "ts"), false, endNanos(slice), false))
                        .isEmpty());
    }

    private static long nanos(Config event, String key) {
        return Math.round(event.getDouble(key) * 1000);
    }

    private static long endNanos(Config slice) {
        return nanos(slice, "ts") + nanos(slice, "dur");
    }

    @Test
    void recordingChangesNoSchedule() {
        assertThat(endsOfWork("nodes = 2" + tracing())).isEqualTo(endsOfWork("nodes = 2"));
    }

    private static List<Duration> endsOfWork(String settings) {
        try (Tempo tempo = start(settings)) {
            return tempo.compute(8, self -> {
                for (int step = 0; step < 5; step++) {
                    self.allreduce(1, Op.sum());
                    self.declareWork(WORK.multipliedBy(1 + self.index()));
                }
                return self.now();
            });
        }
    }

    @Test
    void aBroadcastThatOtherNodesStillLackWaitsForNoCore() {
        List<CoreWait> waits = coreWaitsOf("nodes = 2, simulation.latency = 5ms", tempo -> {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            tallies.at(1L).value();
            tallies.at(Long.MAX_VALUE).value();
            tallies.all().work(Duration.ZERO, 0);
            tempo.awaitQuiescence();
        });
        assertThat(waits).isEmpty();
    }
}
