package io.tempo.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.Steps;
import io.tempo.Tempo;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In a job with trees, each node keeps its members' short results until the array has ended. */
class KeptResultsTest {
    private static final int NODES = 4;

    /** A node keeps one result of this length, and has no room for a second. */
    private static final int LENGTH = 1200;

    @TempDir
    private Path folders;

    @AutoClose
    private final Printed printed = new Printed();

    private Tempo start(String folder, String faults) {
        return Tempo.start(ConfigFactory.parseString("""
            tempo {
              transport = simulated, nodes = %d, tree-fan-out = 2
              checkpoint.directory = %s
              simulation { report = false, detection = 10us, faults = [%s] }
            }
            """.formatted(
                        NODES, ConfigUtil.quoteString(folders.resolve(folder).toString()), faults)));
    }

    /** Returns, for each member, the time at which member 0 finished. */
    private static List<Long> finishTimes(Tempo tempo) {
        Steps<Integer, long[]> steps = Steps.<Integer>of(1, self -> 0, (self, state, step) -> state)
                .finish((self, state) -> {
                    long[] result = new long[LENGTH];
                    Arrays.fill(result, self.bcast(0, self.now().toNanos()));
                    return result;
                });
        return tempo.compute(NODES, steps).stream().map(result -> result[0]).toList();
    }

    @Test
    void noResultFromBeforeARollbackIsReturned() {
        long undisturbed;
        try (Tempo tempo = start("undisturbed", "")) {
            undisturbed = finishTimes(tempo).getFirst();
        }
        for (long at = undisturbed; at < undisturbed + 200_000; at += 10_000) {
            try (Tempo tempo = start("at " + at, "{ kind = dead-node, node = 3, at = " + at + "ns }")) {
                List<Long> times = finishTimes(tempo);
                assertThat(times).containsOnly(times.getFirst());
            }
        }
        assertThat(printed.lines()).contains("resuming from step 0 on 3 of 4 nodes");
    }
}
