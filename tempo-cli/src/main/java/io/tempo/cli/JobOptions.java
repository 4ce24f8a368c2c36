package io.tempo.cli;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.tempo.internal.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options for a job, which all commands that start one share. */
final class JobOptions {

    private static final String WORKER_OPTIONS = "tempo.cluster.jvm-options";

    @Option(names = "--nodes", paramLabel = "N", description = "The JVMs in the job.", scope = ScopeType.INHERIT)
    private @Nullable Integer nodes;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Settings, laid over the program's application.conf.",
            scope = ScopeType.INHERIT)
    private @Nullable Path file;

    @Option(
            names = "-D",
            paramLabel = "key=value",
            mapFallbackValue = "",
            description = "A setting or a system property.",
            scope = ScopeType.INHERIT)
    private Map<String, String> properties = new LinkedHashMap<>();

    @Option(
            names = "--profile",
            description = "Print, at the end, where the chares waited and for whom.",
            scope = ScopeType.INHERIT)
    private boolean profiles;

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "Record a timeline, for 'tempo report' or Perfetto.",
            scope = ScopeType.INHERIT)
    private @Nullable Path trace;

    /** {@code bin/tempo} has already applied these options to this JVM. */
    @Option(
            names = "--jvm",
            paramLabel = "OPTION",
            description = "An option for the JVM of every node, such as -Xmx4g.",
            scope = ScopeType.INHERIT)
    private List<String> jvmOptions = new ArrayList<>();

    /**
     * Makes these options part of every {@code Tempo.start()} and {@code ConfigFactory.load()} in this JVM.
     *
     * @return the settings that a job will get, checked
     */
    Config apply(ClassLoader classLoader) {
        properties.forEach(JobOptions::setProperty);
        Config chosen = file == null ? ConfigFactory.empty() : SettingsFile.parse(file);
        chosen = withOption(chosen, "--nodes", "tempo.nodes", nodes);
        chosen = withOption(chosen, "--profile", "tempo.profile", profiles ? true : null);
        chosen = withOption(chosen, "--trace", "tempo.trace.file", trace == null ? null : trace.toString());
        Config settings = load(chosen, classLoader);
        List<String> forWorkers = optionsForWorkers();
        if (forWorkers.isEmpty()) {
            return settings;
        }
        if (settings.hasPath(WORKER_OPTIONS)) {
            forWorkers.addAll(0, settings.getStringList(WORKER_OPTIONS));
        }
        Config appended = ConfigFactory.parseMap(Map.of(WORKER_OPTIONS, forWorkers), "command line");
        return load(appended.withFallback(chosen), classLoader);
    }

    private static Config withOption(Config chosen, String option, String key, @Nullable Object value) {
        if (value == null) {
            return chosen;
        }
        System.clearProperty(key);
        return ConfigFactory.parseMap(Map.of(key, value), option).withFallback(chosen);
    }

    Set<String> propertyNames() {
        return properties.keySet();
    }

    private static void setProperty(String key, String value) {
        if (key.isEmpty()) {
            throw new UsageException("-D needs a key, as in -Dtempo.stop-timeout=10s.");
        }
        System.setProperty(key, value);
    }

    private static Config load(Config chosen, ClassLoader classLoader) {
        CommandLineSettings.install(chosen);
        return Settings.load(ConfigFactory.empty(), classLoader);
    }

    /** Leaves the job's settings out, since they may hold secrets. Workers get them from node 0 instead. */
    private List<String> optionsForWorkers() {
        List<String> options = new ArrayList<>(jvmOptions);
        properties.forEach((key, value) -> {
            if (!key.startsWith("tempo.") && !key.startsWith("pekko.")) {
                options.add("-D" + key + "=" + value);
            }
        });
        return options;
    }
}
