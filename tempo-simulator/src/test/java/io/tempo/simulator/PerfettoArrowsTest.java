package io.tempo.simulator;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValueFactory;
import io.tempo.ChareProxy;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Binds the arrows of a trace to slices by the rules of Perfetto's importer, and checks that each joins the right two. */
class PerfettoArrowsTest {
    private static final Tag<byte[]> DATA = Tag.of("data");

    @TempDir
    private Path folder;

    private record Arrow(Config from, Config to) {}

    private List<? extends Config> trace(String settings, Consumer<Tempo> program) {
        Path file = folder.resolve("trace.json");
        try (Printed printed = new Printed();
                Tempo tempo = Tempo.start(ConfigFactory.parseString("transport = simulated, nodes = 3\n" + settings)
                        .withValue("trace.file", ConfigValueFactory.fromAnyRef(file.toString()))
                        .withValue(
                                "checkpoint.directory",
                                ConfigValueFactory.fromAnyRef(
                                        folder.resolve("saved").toString()))
                        .atKey("tempo"))) {
            program.accept(tempo);
        }
        return ConfigFactory.parseFile(file.toFile()).getConfigList("traceEvents");
    }

    private static long nanos(Config event, String key) {
        return event.hasPath(key) ? Math.round(1000 * event.getDouble(key)) : 0;
    }

    /**
     * Perfetto takes the events by time, then the longer first, and then in the order of the file. An end of an arrow binds
     * to the slice that it took last on that track.
     */
    private static List<Arrow> bindAsPerfettoDoes(List<? extends Config> events) {
        List<Config> sorted = new ArrayList<>(events);
        sorted.sort(Comparator.<Config>comparingLong(event -> nanos(event, "ts"))
                .thenComparingLong(event -> -nanos(event, "dur")));
        Map<String, Config> lastSlices = new HashMap<>();
        Map<Integer, Config> starts = new HashMap<>();
        List<Arrow> arrows = new ArrayList<>();
        for (Config event : sorted) {
            String track = event.hasPath("tid") ? event.getInt("pid") + "/" + event.getInt("tid") : "";
            switch (event.getString("ph")) {
                case "X" -> lastSlices.put(track, event);
                case "s" -> starts.put(event.getInt("id"), requireNonNull(lastSlices.get(track)));
                case "f" ->
                    arrows.add(new Arrow(
                            requireNonNull(starts.remove(event.getInt("id")), "an end before its start"),
                            requireNonNull(lastSlices.get(track))));
                default -> {}
            }
        }
        assertThat(starts).isEmpty();
        return arrows;
    }

    /** Returns the arrows of messages with the tag, and checks that each ends where the receive of its own message does. */
    private static List<Arrow> checkedArrows(List<? extends Config> events) {
        Map<Long, Config> receivesBySize = new HashMap<>();
        events.stream()
                .filter(event -> event.getString("name").equals("receive data"))
                .forEach(receive -> receivesBySize.putIfAbsent(receive.getLong("args.bytes"), receive));
        List<Arrow> arrows = bindAsPerfettoDoes(events);
        assertThat(arrows).allSatisfy(arrow -> {
            assertThat(arrow.from.getString("cat")).isEqualTo("send");
            assertThat(nanos(arrow.to, "ts")).isGreaterThanOrEqualTo(nanos(arrow.from, "ts"));
        });
        List<Arrow> ofData = arrows.stream()
                .filter(arrow -> arrow.from.getString("name").equals("send data"))
                .toList();
        assertThat(ofData).extracting(Arrow::from).doesNotHaveDuplicates();
        assertThat(ofData).allSatisfy(arrow -> {
            Config receive = requireNonNull(receivesBySize.get(arrow.from.getLong("args.bytes")));
            assertThat(arrow.to.getInt("pid")).isEqualTo(receive.getInt("pid"));
            assertThat(arrow.to.getInt("tid")).isEqualTo(receive.getInt("tid"));
            assertThat(nanos(arrow.to, "ts")).isEqualTo(nanos(receive, "ts") + nanos(receive, "dur"));
        });
        return ofData;
    }

    /** In each step, each of six members sends to both neighbours at one instant. No two messages have the same size. */
    private static Consumer<Tempo> exchanges(int steps) {
        return tempo -> tempo.compute(6, Steps.of(steps, self -> 0, (self, none, step) -> {
            self.declareWork(Duration.ofMillis(self.index() % 3));
            int size = 1 + 20 * (6 * (int) step + self.index());
            self.send((self.index() + 1) % 6, DATA, new byte[size]);
            self.send((self.index() + 5) % 6, DATA, new byte[size + 10]);
            self.receive(DATA);
            self.receive(DATA);
            return none;
        }));
    }

    @Test
    void eachArrowRunsFromItsSendToTheEndOfItsReceive() {
        assertThat(checkedArrows(trace("", exchanges(3)))).hasSize(3 * 12);
    }

    @Test
    void anArrowThatTakesNoTimeRunsFromItsSendToo() {
        List<Arrow> arrows = checkedArrows(trace("", tempo -> {
            ChareProxy main = tempo.proxy();
            ChareProxy echo = tempo.spawn(0, self -> {
                self.receive(DATA);
                self.send(main, DATA, new byte[2]);
            });
            tempo.send(echo, DATA, new byte[1]);
            tempo.receive(DATA);
        }));

        assertThat(arrows).hasSize(2).allMatch(arrow -> nanos(arrow.from, "ts") == nanos(arrow.to, "ts"));
    }

    @Test
    void aJobThatLostANodeKeepsTheArrowsFromBeforeItsRollback() {
        List<Arrow> arrows = checkedArrows(trace("""
                checkpoint.every-steps = 2
                simulation { detection = 5ms, faults = [{ kind = dead-node, node = 2, at = 11ms }] }
                """, exchanges(6)));

        // In each of the three whole steps before the loss, the members 0 to 3 send each other six messages.
        assertThat(arrows).hasSizeBetween(3 * 6, 4 * 6).allMatch(arrow -> arrow.to.getDouble("ts") < 16_000);
    }
}
