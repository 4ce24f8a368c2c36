package io.tempo.contract.generator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.ChareFailedException;
import io.tempo.Tempo;
import io.tempo.TempoException;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs seeded programs that mix Tempo's features while nodes die or get SIGTERM. Each result is compared with that of the same program
 * on one node with no checkpoints. The properties {@code programs} and {@code first-program} choose the seeds, and
 * {@code program} replays a single seed.
 */
@org.junit.jupiter.api.Tag("contract")
@EnabledIfSystemProperty(named = "setups", matches = ".*SIMULATED.*")
class GeneratedProgramsTest {
    private static final int SEEDS = Integer.getInteger("programs", 24);
    private static final int FIRST_SEED = Integer.getInteger("first-program", 0);

    /** With fewer seeds than this, a run may miss one of the expected cases by chance. */
    private static final int SEEDS_FOR_ALL_CASES = 24;

    /** With 1 or 2, node 2 relays for node 3, and it is the first to die. */
    private static final List<Integer> FAN_OUTS = List.of(8, 2, 1);

    @TempDir
    private Path folders;

    private final Map<String, Integer> cases = new TreeMap<>();

    @Test
    void everyDisturbedRunOfStepsGivesTheUndisturbedResult() throws Exception {
        checkAll(
                Program::new,
                SEEDS,
                "went back to a checkpoint",
                "resumed from a checkpoint",
                "saved a cut",
                "was stopped");
    }

    @Test
    void everyDisturbedRunOfPhasesGivesTheUndisturbedResult() throws Exception {
        checkAll(
                PhasedProgram::new,
                SEEDS,
                "went back to a checkpoint",
                "resumed from a checkpoint",
                "moved elements",
                "was stopped");
    }

    @Test
    void everyResumeWithAnotherMemberCountGivesTheUndisturbedResult() throws Exception {
        // These programs differ less from each other, so they get fewer seeds.
        checkAll(ResizedProgram::new, Math.ceilDiv(SEEDS, 4), "resized");
    }

    private void checkAll(LongFunction<Generated> generator, int seeds, String... expectedCases) throws Exception {
        Long only = Long.getLong("program");
        LongStream chosen = only == null ? LongStream.range(FIRST_SEED, FIRST_SEED + seeds) : LongStream.of(only);
        // A failing seed does not end the run, so one long run finds all of them.
        FutureTask<Boolean> runs = new FutureTask<>(
                () -> assertAll(chosen.<Executable>mapToObj(seed -> () -> checkQuietly(seed, generator.apply(seed)))),
                true);
        // Run on a virtual thread: the simulation switches between virtual threads on one carrier with no kernel call.
        Thread.ofVirtual().name("main").start(runs);
        runs.get();
        System.out.println("Generated programs: " + cases);
        if (only == null && SEEDS >= SEEDS_FOR_ALL_CASES) {
            assertThat(cases).containsKeys(expectedCases).containsKeys("took in a node", "let a node leave");
        }
    }

    private void checkQuietly(long seed, Generated program) {
        PrintStream original = System.err;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setErr(new PrintStream(printed, true, UTF_8));
        try {
            check(seed, program);
            assertThat(printed.toString(UTF_8).lines())
                    .noneMatch(line -> line.startsWith("warning")
                            && !line.contains(" is lost: ")
                            && !line.contains("was left out")
                            && !line.contains("stopped by a signal. No checkpoint is saved"));
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "Replay with -Dprogram=" + seed + ": " + program + "\n" + printed.toString(UTF_8) + e, e);
        } finally {
            System.setErr(original);
        }
        String lines = printed.toString(UTF_8);
        count("passed", true);
        count(
                "went back to a checkpoint",
                Pattern.compile("resuming from (step|phase) [1-9]\\d* on")
                        .matcher(lines)
                        .find());
        count(
                "resumed from a checkpoint",
                Pattern.compile("resuming from (step|phase) \\d+\\R")
                        .matcher(lines)
                        .find());
        count("was stopped", lines.contains("run the same command to resume"));
        count("was stopped with no checkpoint", lines.contains("the job is stopped by a signal"));
        count("resized", lines.contains("resizing "));
        count("moved elements", lines.contains(" elements of "));
        count("took in a node", lines.contains(" has joined;"));
        count("let a node leave", lines.contains(" has left;"));
        count("saved a cut", lines.contains(" and step "));
        count("left a checkpoint out", lines.contains("was left out"));
    }

    private void count(String kind, boolean hasOccurred) {
        if (hasOccurred) {
            cases.merge(kind, 1, Integer::sum);
        }
    }

    private void check(long seed, Generated program) {
        SplittableRandom random = new SplittableRandom(~seed);
        Result expected = run(program, "nodes = 1");
        assertThat(expected.values()).doesNotContain(-1L);

        String settings = """
            tree-fan-out = %d
            checkpoint { %s }
            balance { period = %s, threshold = 0 }
            simulation { seed = %d, jitter = %dus, frame-loss = %s, detection = %dus, cores = %d }
            """.formatted(
                        FAN_OUTS.get(Math.floorMod(seed, FAN_OUTS.size())),
                        random.nextBoolean()
                                ? "every-steps = " + random.nextInt(1, 6)
                                : "period = " + random.nextInt(1, 12) + "ms",
                        random.nextInt(program instanceof PhasedProgram ? 2 : 4) == 0 ? "1us" : "0",
                        seed,
                        random.nextInt(1, 60),
                        random.nextInt(4) == 0 ? "0.001" : "0",
                        random.nextInt(1000, 5000),
                        random.nextInt(1, 3));
        Result saving = run(program, settings + on(4, seed + " saving"));
        assertSame(saving, expected);

        // The same seed gives the same schedule up to the first death, so an array is still running at this time.
        long deathNanos = random.nextLong(saving.begunAtNanos(), saving.finishedAtNanos() * 9 / 10);
        String disturbed = settings + on(4, seed + " disturbed");
        if (program.isResumable()) {
            String faults = dies(0, deathNanos)
                    + (random.nextBoolean() ? dies(2, random.nextLong(saving.begunAtNanos(), deathNanos + 1)) : "");
            runUnless("killed node 0", program, disturbed + faults, expected);
            String resumed = settings + on(random.nextInt(1, 5), seed + " disturbed");
            assertSame(run(program, resumed), expected);
            assertSame(run(program, resumed), expected);
        } else {
            if (random.nextBoolean()) {
                assertSame(run(program, disturbed + dies(2, deathNanos)), expected);
            } else {
                // The second death may come when the arrays have ended, and then it ends the job.
                String faults = dies(2, deathNanos) + dies(3, deathNanos + random.nextLong(8_000_000));
                runUnless("node 3 is lost: the simulation killed it", program, disturbed + faults, expected);
            }
        }
        if (seed % 2 == 0) {
            checkSignals(program, settings, seed + " signalled", saving, expected, random);
        }
        // A death may come when the arrays have ended, and then it ends the job.
        String changing = settings + on(4, seed + " changing") + NodeChanges.draw(saving, random);
        runUnless("is lost: the simulation killed it", program, changing, expected);
        if (program.isResumable() && seed % 4 == 1) {
            assertSame(run(program, settings + on(random.nextInt(1, 5), seed + " changing")), expected);
        }
    }

    /**
     * Sends SIGTERM at a random time, which is often during a checkpoint or a move. In half of the runs a worker dies just
     * before or after it, so that the signal meets a recovery.
     */
    private void checkSignals(
            Generated program,
            String settings,
            String folder,
            Result saving,
            Result expected,
            SplittableRandom random) {
        long atNanos = random.nextLong(saving.begunAtNanos(), saving.finishedAtNanos() * 9 / 10);
        StringBuilder faults = new StringBuilder();
        if (random.nextBoolean()) {
            faults.append(dies(2, Math.max(saving.begunAtNanos(), atNanos + random.nextLong(-8_000_000, 2_000_000))));
        }
        if (!program.isResumable() || random.nextInt(4) == 0) {
            // Node 0 lets the worker go after a tenth of the timeout. That may be when the arrays have ended.
            String alone = "cluster.leave-timeout = " + random.nextInt(1, 40) + "ms\n" + fault("sigterm", 3, atNanos);
            runUnless("is lost: SIGTERM ended it", program, settings + on(4, folder) + faults + alone, expected);
            return;
        }
        for (int node = random.nextBoolean() ? 3 : 0; node >= 0; node--) {
            faults.append(fault("sigterm", node, atNanos + random.nextLong(500_000)));
        }
        runUnless("SIGTERM ended node 0", program, settings + on(4, folder) + faults, expected);
        assertSame(run(program, settings + on(random.nextInt(1, 5), folder)), expected);
    }

    /** Asserts that the run either gives the expected result or fails with a message that contains {@code failure}. */
    private void runUnless(String failure, Generated program, String settings, Result expected) {
        try {
            assertSame(run(program, settings), expected);
        } catch (TempoException e) {
            if (e instanceof ChareFailedException || !e.getMessage().contains(failure)) {
                throw e;
            }
            count(failure, true);
        }
    }

    private static void assertSame(Result actual, Result expected) {
        assertThat(actual.values()).isEqualTo(expected.values());
        assertThat(actual.reports()).isEqualTo(expected.reportsFrom(actual.firstSteps()));
    }

    private String on(int nodes, String folder) {
        return "nodes = " + nodes + ", checkpoint.directory = "
                + ConfigUtil.quoteString(folders.resolve(folder).toString()) + "\n";
    }

    private static String dies(int node, long atNanos) {
        return fault("dead-node", node, atNanos);
    }

    private static String fault(String kind, int node, long atNanos) {
        return "simulation.faults += { kind = " + kind + ", node = " + node + ", at = " + atNanos + "ns }\n";
    }

    private static Result run(Generated program, String settings) {
        System.err.println(settings);
        try (Tempo tempo = Tempo.start(ConfigFactory.parseString(
                "tempo { transport = simulated, simulation.report = false\n" + settings + "}"))) {
            return program.run(tempo);
        }
    }
}
