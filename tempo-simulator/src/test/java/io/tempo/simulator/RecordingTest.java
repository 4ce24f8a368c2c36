package io.tempo.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import io.tempo.ArraySpec;
import io.tempo.Op;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The profile and the trace, whose every figure a simulation makes exact. */
class RecordingTest {
    private static final Tag<double[]> HALO = Tag.of("ha\"lo\n");

    @TempDir
    private Path folder;

    /** Member 4 of 6 works for 30 ms in each of 10 steps, and the others for 10. Returns standard error. */
    private static String runWithSlowMember(String settings, boolean usesCollectives) {
        PrintStream original = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setErr(new PrintStream(printed, true, UTF_8));
        try (Tempo tempo = Tempo.start(ConfigFactory.parseString(
                "tempo { transport = simulated, nodes = 3, simulation.cores = 2 }\n" + settings))) {
            tempo.join(tempo.array(ArraySpec.of(6).named("grid"), self -> {
                for (int step = 0; step < 10; step++) {
                    self.declareWork(Duration.ofMillis(self.index() == 4 ? 30 : 10));
                    if (usesCollectives) {
                        self.allreduce(1.0, Op.sum());
                    } else {
                        self.send((self.index() + 1) % 6, HALO.at(step), new double[100]);
                        self.receive(HALO.at(step));
                    }
                }
            }));
        } finally {
            System.setErr(original);
        }
        return printed.toString(UTF_8);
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

        // There are 7 runs, 60 allreduces and one join.
        assertThat(printed).contains("lacks its last 38 events", "tempo.trace.max-events");
        assertThat(parse("short.json").getLong("otherData.dropped")).isEqualTo(38);
    }

    @Test
    void aTraceThatCannotBeWrittenIsRefusedBeforeTheJobRuns() {
        assertThatThrownBy(() -> runWithSlowMember(traceTo("absent/trace.json"), true))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("there is no folder");
    }
}
