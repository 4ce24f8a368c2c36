package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import io.tempo.ArraySpec;
import io.tempo.Chare;
import io.tempo.Computation;
import io.tempo.Keyed;
import io.tempo.Op;
import io.tempo.Pending;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The profile and the trace, whose every figure a simulation makes exact. */
class RecordingTest {
    private static final Tag<double[]> HALO = Tag.of("ha\"lo\n");

    @TempDir
    private Path folder;

    /** Member 4 of 6 works for 30 ms in each of 10 steps, and the others for 10. Returns standard error. */
    private static String runWithSlowMember(String settings, boolean usesCollectives) {
        return run(
                settings,
                tempo -> tempo.join(tempo.array(ArraySpec.of(6).named("grid"), self -> {
                    for (int step = 0; step < 10; step++) {
                        self.declareWork(Duration.ofMillis(self.index() == 4 ? 30 : 10));
                        if (usesCollectives) {
                            self.allreduce(1.0, Op.sum());
                        } else {
                            self.send((self.index() + 1) % 6, HALO.at(step), new double[100]);
                            self.receive(HALO.at(step));
                        }
                    }
                })));
    }

    private static String run(String settings, Consumer<Tempo> program) {
        try (Printed printed = new Printed()) {
            try (Tempo tempo = Tempo.start(ConfigFactory.parseString(
                    "tempo { transport = simulated, nodes = 3, simulation.cores = 2 }\n" + settings))) {
                program.accept(tempo);
            }
            return String.join("\n", printed.lines());
        }
    }

    private List<? extends Config> events(String name, String key, String value) {
        return parse(name).getConfigList("traceEvents").stream()
                .filter(event -> event.hasPath(key) && event.getString(key).equals(value))
                .toList();
    }

    private String traceTo(String name) {
        return "tempo.trace.file = "
                + com.typesafe.config.ConfigUtil.quoteString(
                        folder.resolve(name).toString()) + "\n";
    }

    private Config parse(String name) {
        return ConfigFactory.parseFile(folder.resolve(name).toFile());
    }

    @Test
    void theProfileCountsCallsAndBytesAndBlamesTheSlowMember() {
        // Five members each wait 20 ms in each of 10 steps.
        assertThat(runWithSlowMember("tempo.profile = true", true))
                .containsPattern("allreduce +60 +480 +100\\d\\.\\d{3}")
                .containsPattern("it waited for others\\R +grid\\[4] +99[89]\\.\\d{3} +0\\.000\\R")
                .containsPattern("predicted time = 0\\.30\\d+ s");
        assertThat(runWithSlowMember("tempo.profile = true", false))
                .containsPattern("send +ha\"lo\\? +60 +480\\d\\d ")
                .containsPattern("it waited for others\\R +grid\\[4] ");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void theProfileFollowsWaitingToItsRoot(int cores) {
        String profile = run(
                "tempo { profile = true, simulation.cores = " + cores + " }",
                tempo -> tempo.join(tempo.array(ArraySpec.of(12).named("ring"), self -> {
                    for (int step = 0; step < 10; step++) {
                        self.declareWork(Duration.ofMillis(self.index() == 7 ? 9 : 2));
                        self.send((self.index() + 1) % 12, HALO, new double[100]);
                        self.receive(HALO);
                        self.allreduce(1.0, Op.sum());
                    }
                })));

        // Member 8 reaches each allreduce last, and only because it has waited for member 7.
        assertThat(profile)
                .containsPattern("it waited for others\\R +ring\\[7] +[5-7]\\d\\d\\.")
                .doesNotContain("ring[8]");
    }

    @Test
    void aWaitThatAsksTheNodesAgainAndAgainIsOneCall() {
        String profile = run("tempo.profile = true", tempo -> {
            tempo.spawn(1, self -> self.declareWork(Duration.ofMillis(50)));
            tempo.awaitQuiescence();
            tempo.awaitAll();
        });

        assertThat(profile).containsPattern("awaitQuiescence +1 +0 +5\\d\\.").containsPattern("awaitAll +1 ");
    }

    @Test
    void eachElementHasItsOwnRowInTheTraceAndGetsItsOwnArrows() {
        run(traceTo("keyed.json"), tempo -> {
            Keyed<Long, Tally> tallies = Tally.array(tempo, "tallies");
            // The first call arrives last, since its element is on another node.
            for (long key : List.of(Long.MAX_VALUE, 1L)) {
                tallies.at(key).work(Duration.ofMillis(1), 0);
                tempo.sleep(Duration.ofNanos(1000));
            }
        });
        Map<Integer, String> rows = events("keyed.json", "name", "thread_name").stream()
                .collect(Collectors.toMap(event -> event.getInt("tid"), event -> event.getString("args.name")));
        Map<Integer, Double> departures = events("keyed.json", "ph", "s").stream()
                .collect(Collectors.toMap(event -> event.getInt("id"), event -> event.getDouble("ts")));
        assertThat(events("keyed.json", "ph", "f").stream()
                        .sorted(Comparator.comparing(event -> departures.get(event.getInt("id"))))
                        .map(event -> rows.get(event.getInt("tid"))))
                .containsExactly("tallies[" + Long.MAX_VALUE + "]", "tallies[1]");
    }

    @Test
    void stolenForksAppearInTheProfileAndOnTheirThievesInTheTrace() {
        List<Integer> nodes = new ArrayList<>();
        Computation<Chare, List<Integer>> loop = self -> {
            List<Pending<Integer>> forks = new ArrayList<>();
            while (forks.size() < 30) {
                forks.add(self.forkAnywhere(child -> {
                    child.declareWork(Duration.ofMillis(1));
                    child.sleep(Duration.ofMillis(1));
                    return child.node();
                }));
            }
            return forks.stream().map(Pending::await).toList();
        };
        String profile = run(
                traceTo("forks.json") + "tempo.profile = true",
                tempo -> nodes.addAll(tempo.fork(loop).await()));
        assertThat(nodes).contains(0, 1, 2);
        assertThat(profile).containsPattern("sleep +30 ").containsPattern("await +31 ");
        assertThat(events("forks.json", "cat", "sleep").stream().map(event -> event.getInt("pid")))
                .containsExactlyInAnyOrderElementsOf(nodes);
    }

    @Test
    void oneSeedGivesOneTraceAndRecordingChangesNoTime() throws IOException {
        String traced = runWithSlowMember(traceTo("one.json"), false);
        runWithSlowMember(traceTo("same.json"), false);
        runWithSlowMember(traceTo("other.json") + "tempo.simulation.seed = 1", false);

        assertThat(folder.resolve("one.json")).hasSameBinaryContentAs(folder.resolve("same.json"));
        assertThat(Files.mismatch(folder.resolve("one.json"), folder.resolve("other.json")))
                .isNotNegative();
        assertThat(runWithSlowMember("", false)).isEqualTo(traced);
    }

    @Test
    void eachMessageHasAnArrowFromItsSenderToItsReceiver() {
        runWithSlowMember(traceTo("trace.json"), false);

        List<? extends Config> events = parse("trace.json").getConfigList("traceEvents");
        Map<Integer, List<Config>> arrows = events.stream()
                .filter(event -> event.hasPath("id"))
                .collect(Collectors.groupingBy(event -> event.getInt("id")));
        assertThat(arrows.values()).hasSize(60).allSatisfy(ends -> {
            // The main chare is thread 1, so member i is thread i + 2.
            assertThat(ends.getLast().getInt("tid") - 2)
                    .isEqualTo((ends.getFirst().getInt("tid") - 1) % 6);
            assertThat(ends.getLast().getDouble("ts"))
                    .isGreaterThanOrEqualTo(ends.getFirst().getDouble("ts"));
        });
        assertThat(events)
                .filteredOn(event -> event.getString("name").equals("receive " + HALO.name()))
                .hasSize(60);
    }

    @Test
    void aFullTraceSaysWhatItDropped() {
        String printed = runWithSlowMember(traceTo("short.json") + "tempo.trace.max-events = 30", true);

        long dropped = parse("short.json").getLong("otherData.dropped");
        assertThat(printed).contains("lacks its last " + dropped + " events", "tempo.trace.max-events");
        // There are 7 runs, 60 allreduces, one spawn and one join.
        assertThat(events("short.json", "ph", "X"))
                .hasSizeLessThanOrEqualTo(30 + 7)
                .hasSize(69 - (int) dropped);
        assertThat(events("short.json", "name", "join"))
                .as("a wait from before the first drop")
                .hasSize(1);
    }

    @Test
    void theArrowsOfMembersThatMoveJoinTheRightEnds() {
        run(
                traceTo("moves.json"),
                tempo -> tempo.compute(2, Steps.of(6, self -> 0, (self, none, step) -> {
                    self.sleep(Duration.ofMillis(10));
                    self.send(1 - self.index(), HALO, new double[1]);
                    self.receive(HALO);
                    self.moveTo((self.node() + 2) % 3);
                    return none;
                })));
        List<? extends Config> ends = events("moves.json", "name", "message").stream()
                .sorted(Comparator.comparingInt(end -> end.getInt("id")))
                .toList();
        assertThat(ends).hasSize(2 * 12);
        for (int at = 0; at < ends.size(); at += 2) {
            assertThat(ends.get(at + 1).getDouble("ts") - ends.get(at).getDouble("ts"))
                    .isBetween(20.0, 1000.0);
        }
    }

    @Test
    void theProfileCoversCallsThatDoNotWaitAndTimers() {
        String profile = run(
                "tempo.profile = true",
                tempo -> tempo.join(tempo.array(3, self -> {
                    self.declareWork(Duration.ofMillis(self.index() == 1 ? 100 : 1));
                    self.allreduceAsync(1, Op.sum()).await();
                    self.sendAfter(Duration.ofMillis(1), self.proxy(), HALO, new double[1]);
                    self.poll(HALO, Duration.ZERO);
                    self.receive(HALO);
                })));
        assertThat(profile)
                .containsPattern("it waited for others\\R +array#1\\[1] +19[78]\\.")
                .containsPattern("send +ha\"lo\\? +3 +24 ")
                .containsPattern("poll +ha\"lo\\? +3 ");
    }

    @Test
    void aTraceNamesALostNodeAndItsChares() {
        assertThatThrownBy(() -> runWithSlowMember(
                        traceTo("lost.json") + "tempo.simulation.faults = [{ kind = dead-node, node = 2, at = 100ms }]",
                        true))
                .hasMessageContaining("node 2 is lost");
        assertThat(parse("lost.json").getIntList("otherData.lost")).containsExactly(2);
        assertThat(events("lost.json", "args.name", "grid[4]")).hasSize(1);
    }

    @Test
    void aTraceThatCannotBeWrittenIsRefusedBeforeTheJobRuns() {
        assertThatThrownBy(() -> runWithSlowMember(traceTo("absent/trace.json"), true))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("there is no folder");
    }
}
