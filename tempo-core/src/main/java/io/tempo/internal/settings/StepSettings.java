package io.tempo.internal.settings;

import com.typesafe.config.Config;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of stepped arrays between their steps.
 *
 * @param directory null for no checkpoints
 * @param everySteps zero for never
 * @param checkpointPeriod zero for never
 * @param balancePeriod zero for never
 */
public record StepSettings(
        @Nullable Path directory,
        long everySteps,
        Duration checkpointPeriod,
        Duration balancePeriod,
        double threshold) {
    static StepSettings of(Config config) {
        String directory = config.getString("tempo.checkpoint.directory");
        return new StepSettings(
                directory.isEmpty() ? null : Path.of(directory),
                config.getLong("tempo.checkpoint.every-steps"),
                config.getDuration("tempo.checkpoint.period"),
                config.getDuration("tempo.balance.period"),
                config.getDouble("tempo.balance.threshold"));
    }
}
