package io.tempo.cli.report.events;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValueFactory;
import io.tempo.ArraySpec;
import io.tempo.Element;
import io.tempo.Keyed;
import io.tempo.KeyedSpec;
import io.tempo.Member;
import io.tempo.Steps;
import io.tempo.Tag;
import io.tempo.Tempo;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

/** Simulated jobs that leave a trace. A node has one core, and a member's or an element's work is declared. */
public final class TracedJobs {
    private static final Tag<Long> HALO = Tag.of("halo");

    private TracedJobs() {}

    /** What a member does in a step, besides passing a message round the ring. It returns its work in milliseconds. */
    public interface Work extends Serializable {
        long millisOf(Member self, long step);
    }

    public interface Cell {
        void work();
    }

    /** Each call takes a millisecond. */
    private record Worker(Element<Long, Cell> self) implements Cell {
        @Override
        public void work() {
            self.declareWork(Duration.ofMillis(1));
        }
    }

    /** Runs a job with settings under {@code tempo}, and returns its trace. */
    public static Path run(Path folder, String settings, Consumer<Tempo> program) {
        Path trace = folder.resolve("trace.json");
        try (Tempo tempo =
                Tempo.start(ConfigFactory.parseString("transport = simulated, simulation.report = false\n" + settings)
                        .withValue("trace.file", ConfigValueFactory.fromAnyRef(trace.toString()))
                        .atKey("tempo"))) {
            program.accept(tempo);
        }
        return trace;
    }

    /** Returns the settings for checkpoints in a folder. */
    public static String checkpoints(Path folder, int everySteps) {
        return "\ncheckpoint { every-steps = " + everySteps + ", directory = "
                + ConfigValueFactory.fromAnyRef(folder.resolve("saved").toString())
                        .render() + " }\n";
    }

    public static Consumer<Tempo> ring(String name, int members, int steps, Work work) {
        return tempo ->
                tempo.compute(ArraySpec.of(members).named(name), Steps.of(steps, self -> 0L, (self, sum, step) -> {
                    self.declareWork(Duration.ofMillis(work.millisOf(self, step)));
                    self.send((self.index() + 1) % self.size(), HALO, step);
                    return sum + self.receive(HALO);
                }));
    }

    /** Makes an array whose keys are their own positions, so that small ones all begin on one node. */
    public static Keyed<Long, Cell> cells(Tempo tempo, String name) {
        return tempo.keyed(Cell.class, KeyedSpec.<Long>named(name).locatedBy(key -> key), Worker::new);
    }

    /** In each round, calls the cells 0 to 11 and waits for them. */
    public static void callInRounds(Tempo tempo, Keyed<Long, Cell> cells, int rounds) {
        for (int round = 0; round < rounds; round++) {
            for (long key = 0; key < 12; key++) {
                cells.at(key).work();
            }
            tempo.awaitQuiescence();
        }
    }
}
