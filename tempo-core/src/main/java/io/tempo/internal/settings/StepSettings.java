package io.tempo.internal.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The settings for checkpoints and balancing of stepped arrays.
 *
 * @param directory null for no checkpoints
 * @param everySteps zero for never
 * @param checkpointPeriod zero for never
 * @param onChangedSend what follows if an array sends other messages after a rollback than before
 * @param balancePeriod zero for never
 */
public record StepSettings(
        @Nullable Path directory,
        long everySteps,
        Duration checkpointPeriod,
        OnChangedSend onChangedSend,
        Duration balancePeriod,
        double threshold) {
    /** The values of {@code tempo.checkpoint.on-changed-send}. */
    public enum OnChangedSend {
        AUTO,
        FAIL,
        WARN;

        /**
         * Tells whether a changed send fails the array. Under {@code AUTO} it does not if the steps have read the
         * clock, since such a program cannot expect them to repeat exactly.
         */
        public boolean fails(boolean hasReadClock) {
            return this == FAIL || (this == AUTO && !hasReadClock);
        }
    }

    static StepSettings of(Config config) {
        return new StepSettings(
                directoryOf(config),
                config.getLong("tempo.checkpoint.every-steps"),
                config.getDuration("tempo.checkpoint.period"),
                OnChangedSend.valueOf(
                        config.getString("tempo.checkpoint.on-changed-send").toUpperCase(Locale.ROOT)),
                config.getDuration("tempo.balance.period"),
                config.getDouble("tempo.balance.threshold"));
    }

    private static @Nullable Path directoryOf(Config config) {
        String key = "tempo.checkpoint.directory";
        try {
            return config.getString(key).isEmpty() ? null : Path.of(config.getString(key));
        } catch (InvalidPathException e) {
            throw new ConfigException.Generic(Origins.of(config.getValue(key)) + ": " + key
                    + " is not a valid path on this system: " + e.getMessage() + ".");
        }
    }

    public boolean savesCheckpoints() {
        return directory != null;
    }
}
