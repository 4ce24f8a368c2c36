package io.tempo.internal.settings;

import com.typesafe.config.Config;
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
        String directory = config.getString("tempo.checkpoint.directory");
        return new StepSettings(
                directory.isEmpty() ? null : Path.of(directory),
                config.getLong("tempo.checkpoint.every-steps"),
                config.getDuration("tempo.checkpoint.period"),
                OnChangedSend.valueOf(
                        config.getString("tempo.checkpoint.on-changed-send").toUpperCase(Locale.ROOT)),
                config.getDuration("tempo.balance.period"),
                config.getDouble("tempo.balance.threshold"));
    }

    public boolean savesCheckpoints() {
        return directory != null;
    }
}
