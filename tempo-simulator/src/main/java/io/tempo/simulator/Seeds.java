package io.tempo.simulator;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValueFactory;
import io.tempo.Tempo;
import io.tempo.spi.Leader;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Runs a scenario under many seeds, each in a simulated job of its own, in any test framework. With JUnit 5, {@link
 * Simulated} is shorter.
 *
 * <p>The system property {@code tempo.simulation.seed} narrows a run to that one seed, and the setting {@code
 * tempo.simulation.test-seeds} replaces the number of seeds.
 */
public final class Seeds {
    private static final String SEED = "tempo.simulation.seed";

    /** The jitter is well above the latency, so that messages on different links often overtake each other. */
    private static final Config DEFAULTS =
            ConfigFactory.parseString("tempo { nodes = 3, simulation { jitter = 100us, report = false } }");

    private final ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
    private final Config config;
    private final int count;

    /** The code that runs in each job's main chare. */
    @FunctionalInterface
    public interface Scenario {
        /**
         * Runs the scenario, which fails by throwing. The job is closed afterwards. If a chare has failed and no call
         * has reported that, closing throws the failure.
         */
        void run(Tempo tempo) throws Throwable;
    }

    private Seeds(int count, Config settings) {
        if (count < 1) {
            throw new IllegalArgumentException("A run needs at least one seed, but got " + count + ".");
        }
        Config simulated = ConfigFactory.parseMap(Map.of("tempo.transport", "simulated"));
        config = Leader.settings(simulated.withFallback(settings).withFallback(DEFAULTS), classLoader);
        int chosen = config.getInt("tempo.simulation.test-seeds");
        this.count = chosen > 0 ? chosen : count;
    }

    /**
     * Prepares runs under the seeds from 0 to {@code count - 1}. Unless {@code settings} say otherwise, a job has three
     * nodes and a jitter of 100 microseconds.
     *
     * @throws ConfigException if a setting is wrong
     */
    public static Seeds of(int count, Config settings) {
        return new Seeds(count, settings);
    }

    /**
     * Runs the scenario under each seed in turn.
     *
     * @throws AssertionError at the first failure, with that as its cause. It names the seed, and says how to replay it.
     */
    public void run(Scenario scenario) {
        all().forEach(seed -> {
            try (Tempo tempo = start(seed)) {
                scenario.run(tempo);
            } catch (Throwable thrown) {
                throw failure(seed, thrown, "");
            }
        });
    }

    LongStream all() {
        Long only = Long.getLong(SEED);
        return only != null ? LongStream.of(only) : LongStream.range(0, count);
    }

    Config settings(long seed) {
        return config.withValue(SEED, ConfigValueFactory.fromAnyRef(seed));
    }

    Tempo start(long seed) {
        return Leader.start(new Simulation(settings(seed)).open(classLoader));
    }

    static AssertionError failure(long seed, Throwable thrown, String testOption) {
        return new AssertionError(
                "It failed under seed " + seed + ". To replay just that schedule, run with " + testOption + "-D" + SEED
                        + "=" + seed + "\n" + thrown,
                thrown);
    }
}
