package io.tempo.internal.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The settings for a job's profile and trace.
 *
 * @param traceFile null for no trace
 */
public record RecordingSettings(boolean profiles, @Nullable Path traceFile, int maxEvents) {
    private static final String FILE = "tempo.trace.file";

    static RecordingSettings of(Config config) {
        String file = config.getString(FILE);
        return new RecordingSettings(
                config.getBoolean("tempo.profile"),
                file.isEmpty() ? null : Path.of(file),
                config.getInt("tempo.trace.max-events"));
    }

    /**
     * Throws if the trace file cannot be written. Call it at the start: the trace itself is written only at the end.
     */
    public static void checkTraceFile(Config config) {
        Path file = of(config).traceFile;
        if (file == null) {
            return;
        }
        Path folder = file.toAbsolutePath().getParent();
        String problem = Files.isDirectory(file)
                ? "it is a folder"
                : folder == null || !Files.isDirectory(folder)
                        ? "there is no folder " + folder
                        : Files.isWritable(Files.exists(file) ? file : folder) ? null : "permission is denied";
        if (problem != null) {
            throw new ConfigException.Generic(Origins.of(config.getValue(FILE)) + ": the trace cannot be written to "
                    + file + ": " + problem + ".");
        }
    }

    public boolean isOn() {
        return profiles || traceFile != null;
    }

    /** Returns one node's share of the events. */
    public int eventsOn(int nodes) {
        return traceFile == null ? 0 : Math.ceilDiv(maxEvents, nodes);
    }
}
