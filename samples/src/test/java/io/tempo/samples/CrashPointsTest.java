package io.tempo.samples;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Kills a simulated node of {@code jacobi} at seeded moments, and runs the job again if that was node 0. */
class CrashPointsTest {
    private static final int CRASH_POINTS = 500;
    private static final int MEMBERS = 9;

    /** Only the first six members get a row, so the balancer has something to move. */
    private static final String[] JACOBI = {"jacobi", "--size", "6", "--steps", "7"};

    /** A move takes four rounds of messages, and each round takes twice the latency. */
    private static final long LEAST_MOVE_NANOS = 4 * 2 * 20_000;

    @TempDir
    private Path folders;

    private final PrintStream original = System.err;
    private final List<Long> movesNanos = new ArrayList<>();
    private boolean wasDraftOpen;

    @AfterEach
    void restoreStandardError() {
        System.setErr(original);
    }

    private Tempo start(int nodes, long seed, String faults) {
        Path folder = folders.resolve("seed " + seed);
        Tempo tempo = Tempo.start(ConfigFactory.parseString(
                """
                tempo {
                  transport = simulated, nodes = %d
                  checkpoint { directory = %s, every-steps = 2 }
                  balance { period = 1us, threshold = 0 }
                  simulation { seed = %d, report = false, jitter = 10us, detection = 200us, faults = [%s] }
                }
                """.formatted(nodes, ConfigUtil.quoteString(folder.toString()), seed, faults)));
        System.setErr(new PrintStream(OutputStream.nullOutputStream()) {
            @Override
            public void println(String line) {
                if (line.startsWith("moving")) {
                    movesNanos.add(tempo.now().toNanos());
                }
                wasDraftOpen |= line.contains("is lost") && hasDraft(folder);
            }
        });
        return tempo;
    }

    private static boolean hasDraft(Path folder) {
        String[] drafts = folder.toFile().list((parent, name) -> name.startsWith("draft-"));
        return drafts != null && drafts.length > 0;
    }

    @Test
    @Timeout(300)
    void everyCrashPointGivesTheChecksumOfAnUndisturbedRun() throws Exception {
        String expected = SampleRun.verified(1, JACOBI);
        long wholeRunNanos;
        try (Tempo tempo = start(3, -1, "")) {
            assertThat(SampleRun.verified(tempo, MEMBERS, JACOBI)).isEqualTo(expected);
            wholeRunNanos = tempo.now().toNanos();
        }
        long firstMoveNanos = movesNanos.getFirst();
        Map<String, Integer> struck = new TreeMap<>();
        for (int seed = 0; seed < CRASH_POINTS; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            // A move is short, so every fifth crash is timed to fall into it.
            long atNanos =
                    seed % 5 == 0 ? firstMoveNanos + random.nextLong(LEAST_MOVE_NANOS) : random.nextLong(wholeRunNanos);
            struck.merge(crash(seed, atNanos, expected), 1, Integer::sum);
        }
        System.out.println("Crash points: " + struck);
        assertThat(struck)
                .hasSize(6)
                .allSatisfy((place, count) -> assertThat(count).as(place).isGreaterThanOrEqualTo(5));
    }

    /** Returns which node died, and in which phase of the job. */
    private String crash(int seed, long atNanos, String expected) throws Exception {
        int victim = seed % 3;
        movesNanos.clear();
        wasDraftOpen = false;
        String printed = null;
        try (Tempo tempo = start(3, seed, "{ kind = dead-node, node = " + victim + ", at = " + atNanos + "ns }")) {
            printed = SampleRun.verified(tempo, MEMBERS, JACOBI);
        } catch (TempoException killed) {
            assertThat(victim).as("seed %d: %s", seed, killed).isZero();
        }
        boolean wasMoving =
                movesNanos.stream().anyMatch(began -> began < atNanos && atNanos < began + LEAST_MOVE_NANOS);
        boolean wasSaving = wasDraftOpen || (victim == 0 && hasDraft(folders.resolve("seed " + seed)));
        if (printed == null) {
            try (Tempo tempo = start(2, seed, "")) {
                printed = SampleRun.verified(tempo, MEMBERS, JACOBI);
            }
        }
        assertThat(printed).as("seed %d", seed).isEqualTo(expected);
        return (victim == 0 ? "the job" : "a worker")
                + (wasSaving ? " in a checkpoint" : wasMoving ? " in a move" : " elsewhere");
    }
}
