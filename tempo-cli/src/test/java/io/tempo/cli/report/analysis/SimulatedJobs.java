package io.tempo.cli.report.analysis;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigUtil;
import io.tempo.Tempo;
import io.tempo.cli.report.trace.Trace;
import io.tempo.cli.report.trace.TraceFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Runs programs in the simulator, and reads their traces. */
record SimulatedJobs(Path folder) {
    /** {@code settings} are HOCON under {@code tempo}. */
    Trace trace(String settings, Consumer<Tempo> program) {
        Path file = folder.resolve("trace.json");
        String all = "tempo { transport = simulated, simulation.report = false, trace.file = %s\n%s }"
                .formatted(quoted(file), settings);
        try (Tempo tempo = Tempo.start(ConfigFactory.parseString(all))) {
            program.accept(tempo);
        }
        try {
            return TraceFile.read(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String quoted(Path path) {
        return ConfigUtil.quoteString(path.toString());
    }

    /** Returns the setting for a fault that lasts throughout the job. */
    static String fault(String kind, int node, double factor) {
        return "simulation.faults = [{ kind = %s, node = %d, factor = %s, at = 0s, for = 1h }]"
                .formatted(kind, node, factor);
    }
}
